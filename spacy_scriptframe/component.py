"""What both components do alike: batch Docs, step their weights, and save what they learnt."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import srsly
from spacy import util
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer

from .batching import batched

# A batch of long Docs ends early, because a vector for each of its words may be held.
BATCH_TOKENS = 10_000


class Component(TrainablePipe):
    """Settings stay out of `cfg`, which is saved, so that a config override on loading holds."""

    def set_state(self, state: dict[str, Any]) -> None:
        """Take on what was learnt beside the weights."""
        self.cfg = state

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Annotate Docs in batches, which both components cut at the same places."""
        for docs in batched(stream, batch_size, BATCH_TOKENS, len):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def learn(self, examples: list[Example], dropout: float) -> float | None:
        """Add examples to the gradients and give their loss, or None if they teach nothing."""
        raise NotImplementedError

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self.require_torch()
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if (loss := self.learn(examples, drop)) is not None:
            losses[self.name] += loss
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if hasattr(sgd, "step_torch"):
            separate = self.model.attrs.get("separate_layers")
            for part in self.model.layers if separate else [self.model]:
                sgd.step_torch(part)
        self.model.finish_update(sgd)

    def require_torch(self) -> None:
        if "learn" not in self.model.attrs:
            raise ValueError(
                f"An exported {self.name} cannot be trained as it is. Turn it back into a torch "
                'pipeline with `scriptframe restore`, which needs pip install ".[train]".'
            )

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        parts = {"cfg": lambda: srsly.json_dumps(self.cfg), "model": self.model.to_bytes}
        return util.to_bytes(parts, exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        parts: dict[str, Callable] = {
            "cfg": lambda data: self.set_state(srsly.json_loads(data)),
            "model": self.model.from_bytes,
        }
        util.from_bytes(bytes_data, parts, exclude)
        return self

    def to_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> None:
        parts = {"cfg": lambda p: srsly.write_json(p, self.cfg), "model": self.model.to_disk}
        util.to_disk(path, parts, exclude)

    def from_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> Self:
        parts: dict[str, Callable] = {
            "cfg": lambda p: self.set_state(srsly.read_json(p)),
            "model": self.model.from_disk,
        }
        util.from_disk(path, parts, exclude)
        return self
