"""The `frame_tagger` component."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model

from .. import annotations
from ..annotations import Frame, Role
from ..component import Component
from ..errors import InputError
from ..ontology import Ontology
from ..records import to_record
from ..text.segments import Segment, segment
from . import readings
from .batch import Batch, Scores
from .decoding import UNCALIBRATED, Decoder, Found
from .gold import gold_for
from .readings import Reading


class FrameTagger(Component):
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
        self.threshold = threshold
        self.role_threshold = role_threshold
        self.partial_weight = partial_weight
        self.keeps_readings = False
        """Set by a component that calls `read` after this one has run."""
        self.set_state({"frames": {}})

    def set_state(self, state: dict[str, Any]) -> None:
        """Take on what was learnt beside the weights: the ontology and the calibration."""
        self.cfg = {"frame_calibration": UNCALIBRATED, "role_calibration": UNCALIBRATED, **state}
        self.ontology = Ontology(state["frames"])

    @property
    def settings(self) -> dict[str, float]:
        """The thresholds as they are now, by their names in a config."""
        return {"threshold": self.threshold, "role_threshold": self.role_threshold}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.ontology.frames)

    @property
    def label_data(self) -> dict[str, Any]:
        return self.ontology.frames

    def predict(self, docs: Iterable[Doc]) -> list[Reading]:
        """Find each Doc's frames. Sentence starts are set where a Doc has none."""
        return self._predict(list(docs), self.keeps_readings)

    def set_annotations(self, docs: Iterable[Doc], scores: list[Reading]) -> None:
        parsed = list(zip(docs, scores, strict=True))
        for doc, reading in parsed:
            annotations.set_frames(doc, reading.frames)
            annotations.set_partial(doc, False)
            # Scripts are made of frames, so any from before no longer hold.
            doc.spans.pop(annotations.SCRIPTS, None)
        if self.keeps_readings:
            readings.keep(self, parsed)

    def read(self, docs: list[Doc]) -> list[Reading]:
        """Give the frames that Docs have, and their word vectors.

        Only a Doc that is not fresh from this tagger goes through the encoder again.
        """
        kept = [readings.take(self, doc) for doc in docs]
        stale = [doc for doc, reading in zip(docs, kept, strict=True) if not reading]
        again = iter(self._predict(stale, keep_states=True))
        return [
            reading or Reading(annotations.get_frames(doc), next(again).states)
            for doc, reading in zip(docs, kept, strict=True)
        ]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
    ) -> None:
        """Learn the ontology from the examples, unless `labels` gives it, and build the network."""
        self.require_torch()
        validate_get_examples(get_examples, "FrameTagger.initialize")
        if labels is None:
            labels = Ontology.from_records(to_record(eg.reference) for eg in get_examples()).frames
        if not labels:
            raise InputError("The training data holds no frames: set doc._.frames on its Docs.")
        self.set_state({"frames": labels})
        docs = [example.predicted.copy() for example in islice(get_examples(), 10)]
        self.model.initialize(X=self._batch(docs), Y=self.ontology.tag_table())

    def learn(self, examples: list[Example], dropout: float) -> float | None:
        batch = self._batch([example.predicted for example in examples])
        golds = [
            gold
            for i, segments in groupby(batch.segments, lambda s: s.doc)
            for gold in gold_for(examples[i], segments, self.ontology, self.partial_weight)
        ]
        return self.model.attrs["learn"](self.model, batch, golds, dropout) if golds else None

    def _predict(self, docs: list[Doc], keep_states: bool) -> list[Reading]:
        results = [Reading((), ())] * len(docs)
        if segments := segment(docs):
            decoder = self._decoder()
            scores = self.model.predict(Batch(docs, segments, decoder.choose, keep_states))
            for i, scored in groupby(zip(segments, scores, strict=True), lambda pair: pair[0].doc):
                states: list[tuple[Segment, NDArray]] = []
                found = sorted(decoder.decode(_noting(scored, states)), key=lambda f: f.target)
                results[i] = Reading([self._frame(docs[i], one) for one in found], states)
        return results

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


def _noting(
    scored: Iterable[tuple[Segment, Scores]], states: list[tuple[Segment, NDArray]]
) -> Iterator[tuple[Segment, Scores]]:
    """Pass scores on as they come, and keep only their states."""
    for part, scores in scored:
        if scores.states is not None:
            states.append((part, scores.states))
        yield part, scores
