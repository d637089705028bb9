"""Find the best whole order of steps, and reduce a partial order to its edges."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..annotations import Edges

# The search keeps this many beginnings, which is all that matter for up to six steps.
BEAM = 64


def best_order(before: NDArray, follows: NDArray, starts: NDArray) -> list[int]:
    """Give the order of N steps with the highest total score.

    It earns `before[i, j]` if i is anywhere before j, `follows[i, j]` if j comes straight after
    i, and `starts[i]` if i is first. `before` and `follows` are (N, N).
    """
    size = len(starts)
    # Paying for all of a step's pairs when it is placed makes beginnings comparable.
    losses = np.minimum(before - before.T, 0)
    paths, totals = np.zeros((1, 0), int), np.zeros(1)
    placed, owed = np.zeros((1, size), bool), losses.sum(axis=1)[None]
    for length in range(size):
        gains = totals[:, None] + owed + (follows[paths[:, -1]] if length else starts)
        rows, steps = np.nonzero(~placed)
        ranked = np.argsort(-gains[rows, steps], kind="stable")[: 4 * BEAM]
        rows, steps = rows[ranked], steps[ranked]
        # Of the beginnings with the same steps and the same last one, only the best can win.
        sets = [row.tobytes() for row in placed]
        best: dict[tuple[bytes, int], int] = {}
        for k, (row, step) in enumerate(zip(rows.tolist(), steps.tolist(), strict=True)):
            best.setdefault((sets[row], step), k)
        kept = list(best.values())[:BEAM]
        rows, steps = rows[kept], steps[kept]
        paths, totals = np.column_stack([paths[rows], steps]), gains[rows, steps]
        placed, owed = placed[rows], owed[rows] - losses.T[steps]
        placed[np.arange(len(steps)), steps] = True
    return paths[0].tolist()


def closure(size: int, edges: Iterable[Sequence[int]]) -> NDArray:
    """Say for each two steps (N, N) whether a path of edges, which all lead forward, joins them."""
    before = np.zeros((size, size), bool)
    for i, j in sorted(map(tuple, edges), reverse=True):
        before[i] |= before[j]
        before[i, j] = True
    return before


def reduction(before: NDArray) -> Edges:
    """Give the fewest edges that imply all the forward pairs marked in `before` (N, N)."""
    reached, edges = np.zeros_like(before), []
    for i in reversed(range(len(before))):
        for j in np.flatnonzero(before[i]).tolist():
            if j > i and not reached[i, j]:
                edges.append((i, j))
                reached[i] |= reached[j]
                reached[i, j] = True
    return tuple(sorted(edges))
