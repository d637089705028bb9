"""Where a Doc's events come from, and how a script on them is written and read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span

from .. import annotations
from ..annotations import Frame, Script, Step
from ..errors import InputError
from ..text.extents import Extents
from ..text.sentences import set_sentences
from .task import Plan, PlannedStep

SOURCES = ("text", "lines", "sentences", "frames", "spans")
LINE = re.compile(r"\S(?:[^\n\r\u2028\u2029]*\S)?")


class Event(NamedTuple):
    span: Span
    text: str
    """What a network reads."""
    frame: Frame | None = None


def events_of(doc: Doc, source: str, spans_key: str) -> list[Event]:
    """List a Doc's events. The source "text" is its lines, or the sentences of its only line."""
    if source == "frames":
        require_frames(doc)
        return [Event(f.target[0], _clause(f), f) for f in annotations.get_frames(doc)]
    if source == "spans":
        if spans_key not in doc.spans:
            raise InputError(f"script_inducer reads doc.spans[{spans_key!r}], which is not set")
        return [Event(span, span.text) for span in doc.spans[spans_key] if span.text.strip()]
    text = doc.text
    places = [match.span() for match in LINE.finditer(text)]
    if source == "sentences" or (source == "text" and len(places) == 1):
        set_sentences(doc)
        words = ([token for token in sentence if not token.is_space] for sentence in doc.sents)
        places = [(w[0].idx, w[-1].idx + len(w[-1])) for w in words if w]
    return events_at(doc, places)


def require_frames(doc: Doc) -> None:
    if not annotations.has_frames(doc):
        raise InputError("script_inducer reads frames, so a frame_tagger must run before it")


def events_at(doc: Doc, places: Sequence[tuple[int, int]]) -> list[Event]:
    """Make an event of each stretch of characters."""
    text, (starts, lengths) = doc.text, doc.to_array(["IDX", "LENGTH"]).reshape(-1, 2).T
    extents = Extents(starts.tolist(), (starts + lengths).tolist())
    tokens = (extents.under(*place) for place in places)
    return [
        Event(Span(doc, run.start, run.stop), text[start:end])
        for run, (start, end) in zip(tokens, places, strict=True)
    ]


def to_script(plan: Plan, events: Sequence[Event] | dict[int, Event]) -> Script:
    def step(planned: PlannedStep) -> Step:
        head, *others = members = [events[i] for i in planned.events]
        frames = tuple(event.frame for event in members if event.frame)
        repeats = tuple(event.span for event in others if not event.frame)
        return Step(head.span, frames, planned.happened, round(planned.score, 3), repeats)

    return Script(plan.main_event, tuple(map(step, plan.steps)), plan.edges)


def to_plans(doc: Doc, events: Sequence[Event]) -> list[Plan]:
    """Read a labelled Doc's scripts in terms of its events."""
    index = {(event.span.start, event.span.end): i for i, event in enumerate(events)}

    def position(span: Span) -> int:
        if (span.start, span.end) not in index:
            raise InputError(
                f"the step {span.text!r} is not one of its text's events; "
                "see the inducer's `events` setting"
            )
        return index[span.start, span.end]

    def step(s: Step) -> PlannedStep:
        spans = [s.span, *(frame.target[0] for frame in s.frames), *s.repeats]
        return PlannedStep(list(dict.fromkeys(map(position, spans))), s.score, s.happened)

    return [
        Plan(script.main_event, list(map(step, script.steps)), script.edges)
        for script in annotations.get_scripts(doc)
    ]


def _clause(frame: Frame) -> str:
    spans = [*frame.target, *(role.span for role in frame.roles)]
    return spans[0].doc[min(s.start for s in spans) : max(s.end for s in spans)].text
