"""From the network's logits to passages, for both back ends, in time linear in the events."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from numpy.typing import NDArray

from ..task import Plan, PlannedStep, Thresholds
from .plays import REACH, spans_of_windows

LINK, SAME, BEFORE = range(3)
STEP, UNREAL, OUTCOMES = 0, 1, 2

# The mean logit at which an event joins a passage, chosen on dev data.
LEAST_LINK = -1.5

# For each event, the logits of its pairs with earlier events that are within reach.
Pairs = list[dict[int, list[float]]]


class Verdicts(NamedTuple):
    """The output of `PassageHeads` for one window."""

    events: NDArray
    pairs: NDArray


def decode(
    names: Sequence[str], windows: Iterable[Verdicts], outcomes: list[str], thresholds: Thresholds
) -> list[Plan]:
    """Give a Doc's passages in text order. `names` are the frames of its events."""
    events: list[list[float]] = []
    pairs: Pairs = []
    for (seen, own), verdicts in zip(spans_of_windows(len(names)), windows, strict=True):
        first, last = own.start - seen.start, own.stop - seen.start
        events += verdicts.events[first:last].tolist()
        for j, column in enumerate(
            verdicts.pairs[:last, first:last].swapaxes(0, 1).tolist(), first
        ):
            pairs.append({seen.start + i: column[i] for i in range(max(0, j - REACH), j)})
    least = _logit(thresholds.step)
    chosen = [i for i, logits in enumerate(events) if logits[STEP] >= least]
    return [
        _plan(passage, names, events, pairs, outcomes, thresholds)
        for passage in _groups(chosen, pairs, LINK, LEAST_LINK)
    ]


def _plan(
    passage: list[int],
    names: Sequence[str],
    events: list[list[float]],
    pairs: Pairs,
    outcomes: list[str],
    thresholds: Thresholds,
) -> Plan:
    totals = list(map(sum, zip(*(events[i][OUTCOMES:] for i in passage), strict=True)))
    scores = dict(zip(outcomes, totals, strict=True))
    for name in {names[i] for i in passage} & scores.keys():
        unreal = min(events[i][UNREAL] for i in passage if names[i] == name)
        scores[name] += len(passage) ** 0.5 * _support(unreal)
    outcome = max(scores, key=scores.__getitem__)
    steps = []
    for mentions in _in_order(_groups(passage, pairs, SAME, _logit(thresholds.same)), pairs):
        unreal = sum(events[i][UNREAL] for i in mentions) / len(mentions)
        score = _probability(max(events[i][STEP] for i in mentions))
        steps.append(PlannedStep(mentions, score, unreal < _logit(thresholds.unreal)))
    # What a passage ends in did happen.
    ends = [k for k, step in enumerate(steps) if any(names[i] == outcome for i in step.events)]
    if ends and not any(steps[k].happened for k in ends):
        steps[ends[-1]] = steps[ends[-1]]._replace(happened=True)
    return Plan(outcome, steps)


def _support(unreal: float) -> float:
    """What a mention of an outcome's own frame adds to its logit. Chosen on dev data."""
    return 2.5 + 2 * math.log(_probability(-unreal) + 1e-9)


def _groups(members: list[int], pairs: Pairs, relation: int, least: float) -> list[list[int]]:
    """Let each event join the group to which it is most related, on average, or start one."""
    groups: list[list[int]] = []
    group_of: dict[int, int] = {}
    for j in members:
        votes: dict[int, list[float]] = {}
        for i, logits in pairs[j].items():
            if i in group_of:
                votes.setdefault(group_of[i], []).append(logits[relation])
        means = ((sum(own) / len(own), group) for group, own in votes.items())
        best, group = max(means, default=(-math.inf, 0))
        if best < least:
            group = len(groups)
            groups.append([])
        groups[group].append(j)
        group_of[j] = group
    return groups


def _in_order(steps: list[list[int]], pairs: Pairs) -> Iterator[list[int]]:
    """Sort steps by how many others are expected before each. Far ones keep the text's order."""
    step_of = {i: k for k, mentions in enumerate(steps) for i in mentions}
    votes: dict[tuple[int, int], float] = {}
    for j, later in step_of.items():
        for i, logits in pairs[j].items():
            if (earlier := step_of.get(i, later)) != later:
                key = min(earlier, later), max(earlier, later)
                vote = logits[BEFORE] if earlier < later else -logits[BEFORE]
                votes[key] = votes.get(key, 0.0) + vote
    ranks = list(map(float, range(len(steps))))
    for (first, second), vote in votes.items():
        reversed_ = _probability(-vote)
        ranks[first] += reversed_
        ranks[second] -= reversed_
    return map(steps.__getitem__, sorted(range(len(steps)), key=ranks.__getitem__))


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability)) if probability < 1 else math.inf


def _probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
