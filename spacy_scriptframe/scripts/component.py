"""The `script_inducer` component."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from thinc.api import Model

from .. import annotations
from ..annotations import Script
from ..component import Component
from ..errors import InputError
from ..frames.component import FrameTagger
from .events import SOURCES, events_of, require_frames, to_plans, to_script
from .passages.finder import PassageFinder, initialize
from .task import Plan, Question, Thresholds

MAX_CANDIDATES = 200_000
NO_TAGGER = "a passage network reads the vectors of a frame_tagger, so add one before it"


class ScriptInducer(Component):
    """Selects events and puts them in order, in `doc._.scripts`."""

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str = "script_inducer",
        *,
        events: str,
        spans_key: str,
        keep_all: bool,
        thresholds: Thresholds,
        scorer: Callable | None,
    ) -> None:
        if events not in SOURCES:
            raise ValueError(f"`events` is {events!r}, which is none of {', '.join(SOURCES)}.")
        if not all(0 < threshold <= 1 for threshold in thresholds):
            raise ValueError("Thresholds are probabilities, and must be above 0.")
        self.finds_passages = "finds_passages" in model.attrs
        """Whether it finds its own main events among frames, or is given one."""
        if self.finds_passages and events != "frames":
            raise ValueError('A passage network needs `events = "frames"`.')
        self.vocab = nlp.vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.events = events
        self.spans_key = spans_key
        self.keep_all = keep_all
        self.thresholds = thresholds
        self.tagger = _listen_to_tagger(nlp) if self.finds_passages else None
        self.set_state({})

    def set_state(self, state: dict[str, Any]) -> None:
        self.cfg = state
        self._finder = (
            PassageFinder(self.model, self.tagger, state) if self.tagger and state else None
        )

    @property
    def settings(self) -> dict[str, float]:
        """The thresholds as they are now, by their names in a config."""
        names = ("threshold", "same_threshold", "free_threshold", "unreal_threshold")
        return dict(zip(names, self.thresholds, strict=True))

    @property
    def labels(self) -> tuple[str, ...]:
        """The main events that it can name."""
        return tuple(self.cfg.get("outcomes", ()))

    @property
    def finder(self) -> PassageFinder:
        if not self.tagger:
            raise InputError(NO_TAGGER)
        if not self._finder:
            raise ValueError("The component is not trained. Did you call nlp.initialize()?")
        return self._finder

    def answer(self, questions: list[Question]) -> list[Plan]:
        """Make the script of each main event from its candidates."""
        if self.finds_passages:
            raise InputError("this pipeline finds its own main events, and cannot be given one")
        for question in questions:
            if not (question.main_event or "").strip():
                raise InputError("the main event is missing: set doc._.main_event to an activity")
            if len(question.candidates) > MAX_CANDIDATES:
                raise InputError(
                    f"{len(question.candidates):,} candidates are past the limit of "
                    f"{MAX_CANDIDATES:,}"
                )
        return self.model.predict((questions, self.thresholds))

    def predict(self, docs: Iterable[Doc]) -> list[list[Script]]:
        docs = list(docs)
        if self.finds_passages:
            for doc in docs:
                require_frames(doc)
            return self.finder.find(docs, self.thresholds)
        events = [events_of(doc, self.events, self.spans_key) for doc in docs]
        questions = [
            Question(annotations.get_main_event(doc) or "", [e.text for e in own], self.keep_all)
            for doc, own in zip(docs, events, strict=True)
        ]
        return [[to_script(*pair)] for pair in zip(self.answer(questions), events, strict=True)]

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Script]]) -> None:
        for doc, scripts in zip(docs, scores, strict=True):
            annotations.set_scripts(doc, scripts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
    ) -> None:
        """Build the network. A passage network learns its labels, unless `labels` gives them."""
        self.require_torch()
        validate_get_examples(get_examples, "ScriptInducer.initialize")
        if not self.finds_passages:
            self.model.initialize()
            return
        self.tagger = _listen_to_tagger(nlp) if nlp else self.tagger
        if not self.tagger:
            raise InputError(NO_TAGGER)
        self.set_state(initialize(self.model, self.tagger, get_examples(), labels))

    def learn(self, examples: list[Example], dropout: float) -> float | None:
        lessons = self._lessons(examples)
        return self.model.attrs["learn"](self.model, lessons, dropout) if lessons else None

    def _lessons(self, examples: list[Example]) -> list[tuple[Any, Any]]:
        if self.finds_passages:
            return self.finder.lessons(examples)
        lessons: list[tuple[Any, Any]] = []
        for example in examples:
            events = events_of(example.reference, self.events, self.spans_key)
            asked = annotations.get_main_event(example.reference)
            for plan in to_plans(example.reference, events):
                lessons.append((Question(asked or plan.main_event, [e.text for e in events]), plan))
        return lessons


def _listen_to_tagger(nlp: Language) -> FrameTagger | None:
    taggers = [pipe for _, pipe in nlp.components if isinstance(pipe, FrameTagger)]
    if not taggers:
        return None
    taggers[-1].keeps_readings = True
    return taggers[-1]
