"""The `frame_tagger` component."""

from collections.abc import Callable, Iterable
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Self

import srsly
from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from .. import annotations
from ..annotations import Frame, Role
from ..errors import InputError
from ..ontology import Ontology
from ..records import to_record
from ..text.segments import segment
from .batch import Batch
from .decoding import UNCALIBRATED, Decoder, Found
from .gold import gold_for


class FrameTagger(TrainablePipe):
    """Finds targets, types them with frames, and tags their roles, in `doc._.frames`."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "frame_tagger",
        *,
        threshold: float,
        role_threshold: float,
        partial_weight: float,
        scorer: Callable | None,
    ) -> None:
        if not (0 < threshold <= 1 and 0 <= role_threshold <= 1):
            raise ValueError("Thresholds are probabilities, and `threshold` must be above 0.")
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        # Settings stay out of `cfg`, which is saved, so that a config override on loading holds.
        self.threshold = threshold
        self.role_threshold = role_threshold
        self.partial_weight = partial_weight
        self.set_state({"frames": {}})

    def set_state(self, state: dict[str, Any]) -> None:
        """Take on what was learnt beside the weights: the ontology and the calibration."""
        self.cfg = {"frame_calibration": UNCALIBRATED, "role_calibration": UNCALIBRATED, **state}
        self.ontology = Ontology(state["frames"])

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.ontology.frames)

    @property
    def label_data(self) -> dict[str, Any]:
        return self.ontology.frames

    def predict(self, docs: Iterable[Doc]) -> list[list[Found]]:
        """Find each Doc's frames. Sentence starts are set where a Doc has none."""
        docs = list(docs)
        found: list[list[Found]] = [[] for _ in docs]
        if segments := segment(docs):
            decoder = self._decoder()
            scores = self.model.predict(Batch(docs, segments, decoder.choose))
            for i, scored in groupby(zip(segments, scores, strict=True), lambda pair: pair[0].doc):
                found[i] = decoder.decode(scored)
        return found

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Found]]) -> None:
        for doc, found in zip(docs, scores, strict=True):
            annotations.set_frames(doc, (self._frame(doc, one) for one in found))
            annotations.set_partial(doc, False)
            # Scripts are made of frames, so any from before no longer hold.
            doc.spans.pop(annotations.SCRIPTS, None)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
    ) -> None:
        """Learn the ontology from the examples, unless `labels` gives it, and build the network."""
        self._require_torch()
        validate_get_examples(get_examples, "FrameTagger.initialize")
        if labels is None:
            labels = Ontology.from_records(to_record(eg.reference) for eg in get_examples()).frames
        if not labels:
            raise InputError("The training data holds no frames: set doc._.frames on its Docs.")
        self.set_state({"frames": labels})
        docs = [example.predicted.copy() for example in islice(get_examples(), 10)]
        self.model.initialize(X=self._batch(docs), Y=self.ontology.tag_table())

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self._require_torch()
        examples = list(examples)
        validate_examples(examples, "FrameTagger.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        batch = self._batch([example.predicted for example in examples])
        golds = [
            gold
            for i, segments in groupby(batch.segments, lambda s: s.doc)
            for gold in gold_for(examples[i], segments, self.ontology, self.partial_weight)
        ]
        if golds:
            losses[self.name] += self.model.attrs["learn"](self.model, batch, golds, drop)
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if hasattr(sgd, "step_torch"):
            sgd.step_torch(self.model)
        self.model.finish_update(sgd)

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

    def _decoder(self) -> Decoder:
        calibrations = self.cfg["frame_calibration"], self.cfg["role_calibration"]
        return Decoder(self.threshold, self.role_threshold, *calibrations)

    def _batch(self, docs: list[Doc]) -> Batch:
        return Batch(docs, segment(docs), self._decoder().choose)

    def _frame(self, doc: Doc, found: Found) -> Frame:
        name = self.ontology.names[found.frame]
        entry, names = self.ontology.frames[name], self.ontology.roles[found.frame]
        roles = tuple(
            Role(names[slot], doc[start:end], entry["roles"][names[slot]], score)
            for slot, start, end, score in found.roles
        )
        target = tuple(doc[start:end] for start, end in found.target)
        return Frame(name, target, roles, entry["scene"], found.score)

    def _require_torch(self) -> None:
        if "learn" not in self.model.attrs:
            raise ValueError(
                "An exported frame tagger cannot be trained as it is. Turn it back into a torch "
                'pipeline with `scriptframe restore`, which needs pip install ".[train]".'
            )
