"""The inducer's algorithms, each against a slow and plain one."""

from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_scriptframe.scripts.grouping import cluster
from spacy_scriptframe.scripts.passages.plays import REACH, WINDOW, spans_of_windows
from spacy_scriptframe.scripts.sequence import best_order, closure, reduction

SEEDS = st.integers(0, 10_000).map(np.random.default_rng)


@given(st.integers(1, 6), SEEDS)
def test_the_order_is_the_best_of_all(size, rng):
    before, follows = rng.normal(size=(2, size, size))
    starts = rng.normal(size=size)

    def score(order):
        pairs = sum(before[pair] for pair in combinations(order, 2))
        return pairs + sum(follows[pair] for pair in pairwise(order)) + starts[order[0]]

    best = max(map(score, permutations(range(size))))
    assert score(best_order(before, follows, starts)) == pytest.approx(best)


def test_a_long_order_is_found():
    times = np.random.default_rng(0).permutation(200)
    before = (times[:, None] < times).astype(float)
    assert best_order(before, 0 * before, 0 * times) == np.argsort(times).tolist()


@given(st.integers(0, 8), SEEDS)
def test_a_reduction_implies_the_same_and_has_no_edge_to_spare(size, rng):
    marked = np.triu(rng.random((size, size)) < 0.4, 1)
    edges, implied = reduction(marked), closure(size, np.argwhere(marked).tolist())
    assert (closure(size, edges) == implied).all()
    assert not any(closure(size, set(edges) - {edge})[edge] for edge in edges)


@given(st.integers(1, 9), SEEDS)
def test_clustering_merges_as_the_plain_algorithm_does(size, rng):
    likeness = rng.normal(size=(size, size))
    likeness += likeness.T
    groups = [(i,) for i in range(size)]
    while len(groups) > 1:
        mean, a, b = max((likeness[np.ix_(a, b)].mean(), a, b) for a, b in combinations(groups, 2))
        if mean < 0.2:
            break
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    found = cluster(likeness.copy(), np.ones(size), 0.2)
    assert {frozenset(np.flatnonzero(found == n)) for n in found} == set(map(frozenset, groups))


@given(st.integers(0, 300))
def test_windows_decide_on_each_event_once_and_see_those_within_reach(events):
    windows = list(spans_of_windows(events))
    assert [i for _, own in windows for i in own] == list(range(events))
    for seen, own in windows:
        assert seen.start <= max(0, own.start - REACH) and own.stop <= seen.stop
        assert len(seen) <= WINDOW
