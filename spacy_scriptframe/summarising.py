"""Make one typical script from many Docs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from . import annotations
from .annotations import Script
from .errors import InputError
from .inducing import check_main_event, default_pipeline
from .loading import EVERYDAY, inducer_of
from .scripts.events import events_of
from .scripts.grouping import group_steps
from .scripts.typical import Telling, TypicalScript, by_count, summarise


def typical_script(
    main_event: str,
    docs: Iterable[Doc | str],
    *,
    min_share: float = 0.1,
    nlp: Language | None = None,
) -> TypicalScript:
    """Give the steps that at least `min_share` of the tellings have, in their usual order.

    If the Docs have frames, or `nlp` finds passages, the tellings are the passages that end in
    the main event. Otherwise each Doc or string is one telling, and `nlp`, by default en_scripts,
    groups their lines or sentences by meaning.
    """
    check_main_event(main_event)
    if isinstance(docs, str | Doc):
        raise InputError("the tellings are one text; give a list of them")
    if not 0 <= min_share <= 1:
        raise InputError(f"min_share is {min_share}, but a share is from 0 to 1")
    docs = iter(docs)
    head = list(islice(docs, 1))
    docs = chain(head, docs)
    if head and isinstance(head[0], Doc) and _has_passages(head[0]):
        return summarise(main_event, _passages(main_event, docs), min_share)
    if nlp and inducer_of(nlp).finds_passages:
        if main_event not in (outcomes := inducer_of(nlp).labels):
            raise InputError(f"{main_event!r} is none of the outcomes {', '.join(outcomes)}")
        copies = (doc if isinstance(doc, str) else doc.copy() for doc in docs)
        return summarise(main_event, _passages(main_event, nlp.pipe(copies)), min_share)
    return summarise(main_event, _grouped(main_event, docs, nlp), min_share)


def _has_passages(doc: Doc) -> bool:
    return annotations.has_frames(doc) and annotations.get_main_event(doc) is None


def _scripts(doc: Any) -> tuple[Script, ...]:
    if not (isinstance(doc, Doc) and annotations.SCRIPTS in doc.spans):
        raise InputError("a Doc has no passages: parse them all, with the script_inducer")
    return annotations.get_scripts(doc)


def _passages(main_event: str, docs: Iterable[Any]) -> Iterator[Telling]:
    """Name each step that happened by a frame: of several, the commonest in all the passages."""
    found = Counter(
        tuple(
            tuple((frame.name, frame.text) for frame in step.frames)
            for step in script.steps
            if step.happened and step.frames
        )
        for doc in docs
        for script in _scripts(doc)
        if script.main_event == main_event
    )
    names = Counter(name for steps in found.elements() for step in steps for name, _ in step)
    for steps in found.elements():
        yield [max(step, key=lambda mention: (names[mention[0]], mention)) for step in steps]


def _grouped(main_event: str, docs: Iterable[Doc | str], nlp: Language | None) -> list[Telling]:
    nlp = nlp or default_pipeline(EVERYDAY)
    inducer = inducer_of(nlp)
    made = (nlp.make_doc(doc) if isinstance(doc, str) else doc for doc in docs)
    events = (events_of(doc, inducer.events, inducer.spans_key) for doc in made)
    tellings = sorted([event.text for event in own] for own in events if own)
    groups = group_steps(inducer.model, main_event, tellings)
    wordings: dict[int, Counter[str]] = defaultdict(Counter)
    for texts, own in zip(tellings, groups, strict=True):
        for text, group in zip(texts, own, strict=True):
            wordings[group][text] += 1
    names = {group: by_count(texts)[0] for group, texts in wordings.items()}
    return [
        [(names[group], text) for text, group in zip(texts, own, strict=True)]
        for texts, own in zip(tellings, groups, strict=True)
    ]
