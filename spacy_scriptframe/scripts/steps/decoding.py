"""From a main event and candidates to a script, in NumPy, for both back ends."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...text.words import plain
from ..sequence import best_order, reduction
from ..task import Plan, PlannedStep, Question, Thresholds

# Candidates are judged together in groups of this size, the likest to the main event first.
SHORTLIST = 48
# Another group is judged while this many of the last 12 in one still belong.
STILL_FINDING = 4
MAX_STEPS = 500
# The weights of neighbours and of the start in an order's score, beside that of all pairs.
# They were chosen on the dev events.
FOLLOWS, STARTS = 2.0, 2.0
EMOJI = re.compile(r"\S\ufe0f\u20e3?")
LIST_MARK = re.compile(r"^(?:(?:(?i:step )?\(?\d{1,3}[.):]|[-*•+]|\[[ xX]?\]) )+")


class Network(Protocol):
    def encode(self, texts: Sequence[str]) -> NDArray:
        """Give the vectors (N, 2D) of texts, which `StepHeads` describes."""

    def run(self, head: str, main: NDArray, vectors: NDArray) -> list[NDArray]:
        """Run a method of `StepHeads` for one main event, with no batch axis and no mask."""


@lru_cache(maxsize=50_000)
def readable(text: str) -> str:
    """What the network reads of an event: not its case, typography, list mark or final stop."""
    words = " ".join(filter(None, map(plain, EMOJI.sub(" ", text).split())))
    return LIST_MARK.sub("", words).rstrip(" .,;!").lower()


def answer(network: Network, question: Question, thresholds: Thresholds) -> Plan:
    main_event, candidates, keep_all, first = question
    # From here on nothing depends on the order of the input.
    sharing: dict[str, list[int]] = {}
    for i in sorted(range(len(candidates)), key=candidates.__getitem__):
        sharing.setdefault(readable(candidates[i]), []).append(i)
    texts = sorted(sharing)
    if not texts:
        return Plan(main_event, [])
    encoded = network.encode([readable(main_event), *texts])
    main, vectors = encoded[0], encoded[1:]
    if keep_all:
        _check_size(len(candidates))
    scores = _scores(network, main, vectors, 0.0 if keep_all else thresholds.step)
    if keep_all:
        steps = [(row, [i]) for row, text in enumerate(texts) for i in sharing[text]]
    else:
        if first is not None:
            scores[texts.index(readable(candidates[first]))] = 1.0
        steps = [
            (rows[0], [i for row in rows for i in sharing[texts[row]]])
            for rows in _without_repeats(network, main, vectors, scores, thresholds)
        ]
        _check_size(len(steps))
    planned = [
        PlannedStep(sorted(events, key=lambda i: i != first), float(scores[row]))
        for row, events in steps
    ]
    if len(steps) < 2:
        return Plan(main_event, planned)
    before, free, follows, starts = network.run("order", main, vectors[[row for row, _ in steps]])
    if first is not None:
        starts = np.array([0.0 if first in events else -1e9 for _, events in steps])
    order = best_order(-np.logaddexp(0, -before), FOLLOWS * follows, STARTS * starts)
    bound = sigmoid(free[np.ix_(order, order)]) < thresholds.free
    bound[0] |= first is not None
    return Plan(main_event, [planned[i] for i in order], reduction(bound))


def sigmoid(logits: NDArray) -> NDArray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _scores(network: Network, main: NDArray, vectors: NDArray, threshold: float) -> NDArray:
    topic = slice(len(main) // 2)
    ranked = np.argsort(-(vectors[:, topic] @ main[topic]), kind="stable")
    scores = np.zeros(len(vectors))
    for start in range(0, len(ranked), SHORTLIST):
        rows = ranked[start : start + SHORTLIST]
        scores[rows] = sigmoid(network.run("select", main, vectors[rows])[0])
        if (scores[rows[-12:]] >= threshold).sum() < STILL_FINDING:
            break
    return scores


def _without_repeats(
    network: Network, main: NDArray, vectors: NDArray, scores: NDArray, thresholds: Thresholds
) -> list[list[int]]:
    """Take the likeliest candidate first. One that says what a chosen step says joins it."""
    rows = np.argsort(-scores, kind="stable")
    rows = rows[: (scores >= max(thresholds.step, _bar(scores[rows]))).sum()]
    if len(rows) > 10 * MAX_STEPS:
        raise InputError(f"{len(rows):,} candidates fit, past the limit of {10 * MAX_STEPS:,}")
    same = sigmoid(network.run("same", main, vectors[rows])[0]) if len(rows) else np.empty((0, 0))
    groups: dict[int, list[int]] = {}
    for i, row in enumerate(rows.tolist()):
        likest = max(groups, key=same[i].__getitem__, default=None)
        joins = likest is not None and same[i, likest] >= thresholds.same
        groups.setdefault(likest if joins and likest is not None else i, []).append(row)
    return list(groups.values())


def _bar(descending: NDArray) -> float:
    """Where the other steps are clear, a doubtful one is not worth its risk.

    The bar rises with the best F1 that the scores let one expect. Its form was chosen on dev data.
    """
    expected = 2 * descending.cumsum() / (np.arange(1, len(descending) + 1) + descending.sum())
    return float(expected.max()) ** 2 / 2


def _check_size(steps: int) -> None:
    if steps > MAX_STEPS:
        raise InputError(f"{steps:,} steps are past the limit of {MAX_STEPS} for one script")
