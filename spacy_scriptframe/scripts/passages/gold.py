"""Put labelled scripts onto the events that the tagger found, and learn a corpus's labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from ... import annotations
from ...annotations import Frame, Step
from ...errors import InputError
from ...records import Record, share_target
from .plays import Labels

UNKNOWN = -1
# A frame is a thing if it is a step in less than this share of at least so many mentions.
THING_SHARE, THING_MENTIONS = 0.04, 10


class Gold(NamedTuple):
    """Each field is (E,). What a partly labelled text leaves open is UNKNOWN."""

    is_step: NDArray
    passage: NDArray
    position: NDArray
    unreal: NDArray
    outcome: NDArray


def labels_from(records: Iterable[Record]) -> dict[str, list[str]]:
    """Find the outcomes, and the frames that are things."""
    mentions, steps, outcomes = Counter[str](), Counter[str](), set[str]()
    for record in records:
        if "scripts" in record and not record.get("partial"):
            outcomes.update(script["main_event"] for script in record["scripts"])
            told = [step for script in record["scripts"] for step in script["steps"]]
            numbers = {i for step in told for i in step.get("frames", ())}
            unnumbered = [step for step in told if not step.get("frames")]
            spans = {"target": [p for s in unnumbered for p in (s, *s.get("repeats", ()))]}
            for i, frame in enumerate(record.get("frames", ())):
                mentions[frame["name"]] += 1
                steps[frame["name"]] += i in numbers or share_target(frame, spans)
    if not outcomes:
        raise InputError("The training data holds no scripts: set doc._.scripts on its Docs.")
    often = (name for name, count in mentions.items() if count >= THING_MENTIONS)
    things = [name for name in often if steps[name] < THING_SHARE * mentions[name]]
    return {"things": sorted(things), "outcomes": sorted(outcomes)}


def gold_for(reference: Doc, events: Sequence[Frame], labels: Labels) -> Gold:
    partial = annotations.get_partial(reference)
    gold = Gold(*np.full((5, len(events)), UNKNOWN))
    gold.is_step[:] = UNKNOWN if partial else 0
    for number, script in enumerate(annotations.get_scripts(reference)):
        if not partial and script.main_event not in labels.outcomes:
            raise InputError(f"the main event {script.main_event!r} is not one of the inducer's")
        for position, step in enumerate(script.steps):
            for i in events_of_step(step, events):
                gold.is_step[i], gold.passage[i], gold.position[i] = 1, number, position
                if not partial:
                    gold.unreal[i] = not step.happened
                    gold.outcome[i] = labels.outcomes.index(script.main_event)
    return gold


def events_of_step(step: Step, events: Sequence[Frame]) -> set[int]:
    """For each mention of a labelled step, find the first event whose target overlaps it."""

    def first_at(mention: Sequence[Span]) -> int | None:
        overlapping = (
            i
            for i, event in enumerate(events)
            for a in event.target
            for b in mention
            if a.start_char < b.end_char and b.start_char < a.end_char
        )
        return next(overlapping, None)

    mentions = [frame.target for frame in step.frames] or [(step.span,)]
    found = map(first_at, [*mentions, *((span,) for span in step.repeats)])
    return {i for i in found if i is not None}


def joined_gold(golds: Sequence[Gold]) -> Gold:
    """The labels of texts that stand one after the other. No passage runs across two."""
    renumbered, passages = [], 0
    for gold in golds:
        renumbered.append(gold._replace(passage=gold.passage + passages * (gold.passage >= 0)))
        passages += gold.passage.max() + 1
    return Gold(*map(np.concatenate, zip(*renumbered, strict=True)))
