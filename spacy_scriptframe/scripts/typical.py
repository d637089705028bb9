"""How a main event usually goes, from many tellings of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..annotations import Edges
from ..errors import InputError
from .sequence import best_order, reduction

# One step must precede another if at most this share of the tellings with both say otherwise.
EXCEPTIONS = 0.15
MAX_STEPS = 500

# Each step's name, and its words.
Telling = Sequence[tuple[str, str]]


@dataclass(frozen=True, slots=True, repr=False)
class TypicalStep:
    text: str
    """Its commonest wording, or the name of its frame."""
    count: int
    """The tellings that have it."""
    wordings: tuple[str, ...]
    """The commonest first."""

    def __repr__(self) -> str:
        return f"{self.text!r} ×{self.count}"


@dataclass(frozen=True, slots=True, repr=False)
class TypicalScript:
    """The usual steps of a main event in their usual order. `edges` are as in a Script."""

    main_event: str
    tellings: int
    steps: tuple[TypicalStep, ...]
    edges: Edges
    transitions: tuple[tuple[int, int, int], ...]
    """Two steps, and how often the second came next after the first. The commonest first."""

    def __repr__(self) -> str:
        return f"{self.main_event}({' → '.join(map(repr, self.steps))})"


def summarise(main_event: str, tellings: Iterable[Telling], min_share: float) -> TypicalScript:
    """Keep the steps that at least `min_share` of the tellings have."""
    shapes, counts = Counter[tuple[str, ...]](), Counter[str]()
    wordings: dict[str, Counter[str]] = defaultdict(Counter)
    for telling in tellings:
        shapes[tuple(name for name, _ in telling)] += 1
        counts.update({name for name, _ in telling})
        for name, text in telling:
            wordings[name][text] += 1
    names = [name for name in by_count(counts) if counts[name] / shapes.total() >= min_share]
    if len(names) > MAX_STEPS:
        raise InputError(f"{len(names):,} steps are past the limit of {MAX_STEPS}; ask for fewer")
    index = {name: i for i, name in enumerate(names)}
    before, follows = np.zeros((2, len(names), len(names)))
    times = np.zeros(len(names))
    for shape, number in shapes.items():
        kept = [index[name] for name in shape if name in index]
        for i, j in pairwise(kept):
            follows[i, j] += number
        firsts = list(dict.fromkeys(kept))
        before[np.ix_(firsts, firsts)] += number * np.tri(len(firsts), k=-1).T
        times[firsts] += number * (np.arange(len(firsts)) + 0.5) / max(len(firsts), 1)
    # Steps that no telling has together go by where in their tellings they stand.
    times /= [counts[name] for name in names]
    order = best_order(before + 0.5 * (times > times[:, None]), 0 * follows, 0 * times)
    before, follows = before[np.ix_(order, order)], follows[np.ix_(order, order)]
    steps = tuple(
        TypicalStep(names[i], counts[names[i]], tuple(by_count(wordings[names[i]]))) for i in order
    )
    moves = {(i, j): int(follows[i, j]) for i, j in np.argwhere(follows).tolist()}
    return TypicalScript(
        main_event,
        shapes.total(),
        steps,
        reduction((before > 0) & (EXCEPTIONS * (before + before.T) >= before.T)),
        tuple((i, j, moves[i, j]) for i, j in sorted(moves, key=lambda move: -moves[move])),
    )


def by_count(counts: Counter[str]) -> list[str]:
    """The commonest first. Of equals the shorter, so that no order of the input matters."""
    return sorted(counts, key=lambda text: (-counts[text], len(text), text))
