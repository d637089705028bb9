"""The component's own measures, which `spacy train` and `spacy evaluate` report."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from .. import annotations


def score_scripts(examples: Iterable[Example], **_: Any) -> dict[str, float | None]:
    """Give F1 over the events that are steps, the share of their pairs in the right order, and
    F1 over main events. Examples whose reference has no labelled scripts are not counted.
    """
    counts = Counter[str]()
    for example in examples:
        if annotations.SCRIPTS not in example.reference.spans:
            continue
        gold, found = _positions(example.reference), _positions(example.predicted)
        shared = gold.keys() & found.keys()
        counts.update(step_right=2 * len(shared), step_all=len(gold) + len(found))
        for a, b in combinations(shared, 2):
            if gold[a][0] == gold[b][0] and found[a][0] == found[b][0] and gold[a] != gold[b]:
                right = found[a] != found[b] and (gold[a] < gold[b]) == (found[a] < found[b])
                counts.update(order_right=right, order_all=1)
        wanted, named = (
            Counter(script.main_event for script in annotations.get_scripts(doc))
            for doc in (example.reference, example.predicted)
        )
        counts.update(main_right=2 * (wanted & named).total(), main_all=(wanted + named).total())
    names = {"step_f": "step", "step_order": "order", "main_event_f": "main"}
    return {
        name: counts[f"{key}_right"] / counts[f"{key}_all"] if counts[f"{key}_all"] else None
        for name, key in names.items()
    }


def _positions(doc: Doc) -> dict[int, tuple[int, int]]:
    """Map where each event ends to the number of its script and of its step."""
    return {
        span.end_char: (number, position)
        for number, script in enumerate(annotations.get_scripts(doc))
        for position, step in enumerate(script.steps)
        for span in (step.span, *(frame.target[0] for frame in step.frames), *step.repeats)
    }
