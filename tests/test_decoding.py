from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_scriptframe.frames.batch import Anchors, Scores
from spacy_scriptframe.frames.decoding import Decoder, best_tags, calibrate
from spacy_scriptframe.text.segments import Segment
from spacy_scriptframe.training.calibration import fit


def well_formed(path):
    return all(b == 0 or b % 2 or a in (b, b - 1) for a, b in pairwise([0, *path]))


@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([1, 3, 5]))
def test_viterbi_equals_brute_force(seed, words, tags):
    log_probs = np.log(np.random.default_rng(seed).dirichlet(np.ones(tags), (3, words)))
    paths = list(filter(well_formed, product(range(tags), repeat=words)))
    best = [max(paths, key=lambda p, row=row: row[range(words), p].sum()) for row in log_probs]
    assert best_tags(log_probs).tolist() == list(map(list, best))


def test_two_anchors_of_one_target_give_one_frame():
    # Token 2 is white space, which the segment leaves out.
    segment = Segment(0, [0, 1, 3, 4, 5], list("abcde"), [True] * 5, slice(0, 5))
    anchors = Anchors(np.array([1, 4]), np.array([7, 7]), np.array([0.9, 0.6]))
    targets = np.array([[-1, 1, 1, -1, 1]] * 2)
    tags = np.log([[[0.2, 0.7, 0.1]] + [[0.9, 0.05, 0.05]] * 4] * 2)
    (found,) = Decoder(0.5, 0.0).decode([(segment, Scores(anchors, targets, tags))])
    assert (found.frame, found.score, found.target) == (7, 0.9, [(1, 4), (5, 6)])
    assert found.roles == [(0, 0, 1, pytest.approx(0.7))]
    assert not Decoder(0.5, 0.8).decode([(segment, Scores(anchors, targets, tags))])[0].roles


def test_platt_scaling_finds_how_overconfident_scores_are():
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.05, 0.999, 20_000)
    right = rng.random(len(scores)) < calibrate(scores, (0.5, -0.3))
    assert fit(list(zip(scores, right, strict=True))) == pytest.approx((0.5, -0.3), abs=0.05)
