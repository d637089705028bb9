"""Group the steps of many tellings by what they mean."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .steps.decoding import readable

MAX_WORDINGS = 10_000
# Chosen on DeScript's dev scenarios: what is taken off the likeness of two wordings for standing
# at different points of their tellings and for sharing one, and the least mean likeness of a group.
APART, TOGETHER, LEAST = 6.0, 2.0, -3.0


def group_steps(model: Any, main_event: str, tellings: Sequence[Sequence[str]]) -> list[list[int]]:
    """Give each step of each telling the number of its group."""
    if "network" not in model.attrs:
        raise InputError("grouping steps needs a pipeline with a step network, such as en_scripts")
    read = [[readable(text) for text in telling] for telling in tellings]
    texts = sorted({text for telling in read for text in telling})
    if len(texts) > MAX_WORDINGS:
        raise InputError(f"{len(texts):,} wordings are past the limit of {MAX_WORDINGS:,}")
    if not texts:
        return [[] for _ in tellings]
    row_of = {text: row for row, text in enumerate(texts)}
    rows = [[row_of[text] for text in telling] for telling in read]
    network = model.attrs["network"](model)
    vectors = network.encode([readable(main_event), *texts])
    [likeness] = network.run("same", vectors[0], vectors[1:])

    counts, positions = np.zeros((2, len(texts)), np.float32)
    for own in rows:
        np.add.at(counts, own, 1)
        np.add.at(positions, own, (np.arange(len(own)) + 0.5) / max(len(own), 1))
    positions /= counts
    likeness -= APART * np.abs(positions[:, None] - positions)
    for own in rows:
        likeness[np.ix_(own, own)] -= TOGETHER / np.minimum.outer(counts[own], counts[own])
    groups = cluster(likeness, counts, LEAST)
    return [groups[own].tolist() for own in rows]


def cluster(likeness: NDArray, weights: NDArray, least: float) -> NDArray:
    """Merge the two likest groups, by their mean likeness (N, N), while that is at least `least`.

    Gives each item's group. It follows chains of nearest neighbours, so it takes N² time, and it
    uses up `likeness`.
    """
    np.fill_diagonal(likeness, -np.inf)
    groups, sizes = np.arange(len(weights)), weights.astype(float)
    open_, chain = set(groups.tolist()), list[int]()
    while open_:
        chain = chain or [min(open_)]
        last = chain[-1]
        best = int(likeness[last].argmax())
        if likeness[last, best] < least:
            open_.remove(chain.pop())
        elif len(chain) > 1 and likeness[last, chain[-2]] >= likeness[last, best]:
            del chain[-1]
            kept = chain.pop()
            merged = np.average(likeness[[kept, last]], axis=0, weights=sizes[[kept, last]])
            likeness[kept] = likeness[:, kept] = merged
            likeness[last] = likeness[:, last] = -np.inf
            sizes[kept] += sizes[last]
            groups[groups == last] = kept
            open_.remove(last)
        else:
            chain.append(best)
    return groups
