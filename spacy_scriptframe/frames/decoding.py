"""From the network's scores to frames, in NumPy, for both back ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..text.segments import Segment
from .batch import Anchors, Scores

# The slope and offset that Platt scaling applies to a score's log-odds.
Calibration = tuple[float, float]
UNCALIBRATED: Calibration = (1.0, 0.0)


class FoundRole(NamedTuple):
    slot: int
    """The role's place among those of its frame."""
    start: int
    end: int
    score: float


class Found(NamedTuple):
    """A frame in a Doc. Positions are token indices."""

    frame: int
    score: float
    target: list[tuple[int, int]]
    roles: list[FoundRole]


@dataclass(frozen=True)
class Decoder:
    threshold: float
    role_threshold: float
    frame_calibration: Calibration = UNCALIBRATED
    role_calibration: Calibration = UNCALIBRATED

    def choose(self, segment: Segment, probabilities: NDArray) -> Anchors:
        """Pick the words whose likeliest frame passes the threshold, given (W, F)."""
        framed = probabilities[segment.owned, 1:]
        scores = calibrate(framed.max(axis=1), self.frame_calibration)
        words = np.flatnonzero(scores >= self.threshold)
        frames = framed[words].argmax(axis=1) + 1
        return Anchors(words + segment.owned.start, frames, scores[words])

    def decode(self, scored: Iterable[tuple[Segment, Scores]]) -> list[Found]:
        """Give one Doc's frames. Every word of a target may be an anchor; the likeliest wins."""
        candidates = [c for segment, scores in scored for c in self._candidates(segment, scores)]
        candidates.sort(key=lambda candidate: -candidate[0].score)
        found: list[Found] = []
        taken: set[int] = set()
        anchored: dict[int, int] = {}
        for candidate, anchor, target in candidates:
            if anchor in taken or any(anchored.get(i) == candidate.frame for i in target):
                continue
            found.append(candidate._replace(target=_runs(target, taken)))
            taken.update(target)
            anchored[anchor] = candidate.frame
        return found

    def _candidates(
        self, segment: Segment, scores: Scores
    ) -> Iterator[tuple[Found, int, dict[int, int]]]:
        """Yield each anchor's frame, its token, and its target as {token: word position}."""
        anchors, tokens = scores.anchors, segment.tokens
        if not len(anchors.words):
            return
        roles: list[list[FoundRole]] = [[] for _ in anchors.words]
        for row, slot, first, last, score in self._roles(scores.tags):
            if score >= self.role_threshold:
                roles[row].append(FoundRole(slot, tokens[first], tokens[last] + 1, score))
        targets = [{tokens[word]: word} for word in anchors.words.tolist()]
        for row, word in np.argwhere(scores.targets > 0).tolist():
            targets[row][tokens[word]] = word
        for row, (word, frame, score) in enumerate(
            zip(*(a.tolist() for a in anchors), strict=True)
        ):
            yield Found(frame, score, [], roles[row]), tokens[word], targets[row]

    def _roles(self, log_probs: NDArray) -> Iterator[tuple[int, int, int, int, float]]:
        """Yield anchor, slot, first word, last word and score for each role in (A, W, T)."""
        tags = best_tags(log_probs)
        inside = (tags > 0) & (tags % 2 == 0)
        continues = np.zeros_like(inside)
        continues[:, :-1] = inside[:, 1:]
        rows, firsts = np.nonzero(tags % 2)
        if not len(rows):
            return iter(())
        lasts = np.nonzero((tags > 0) & ~continues)[1]
        begin = tags[rows, firsts]
        # A role is as likely as its least likely tag, or as its not running on, if that is less.
        chosen = np.take_along_axis(log_probs, tags[..., None], axis=2)[..., 0]
        weakest = np.minimum.reduceat(
            np.where(tags > 0, chosen, 0).ravel(), rows * tags.shape[1] + firsts
        )
        after = np.minimum(lasts + 1, tags.shape[1] - 1)
        runs_on = np.exp(log_probs[rows, after, begin + 1]) * (after > lasts)
        scores = calibrate(np.minimum(np.exp(weakest), 1 - runs_on), self.role_calibration)
        return zip(*(a.tolist() for a in (rows, begin // 2, firsts, lasts, scores)), strict=True)


def calibrate(scores: NDArray, calibration: Calibration) -> NDArray:
    slope, offset = calibration
    scores = scores.astype(np.float64)
    odds = np.exp(offset) * ((scores + 1e-9) / np.maximum(1 - scores, 1e-9)) ** slope
    return odds / (1 + odds)


def best_tags(log_probs: NDArray) -> NDArray:
    """Give the likeliest tags (A, W) in which each I follows a B or I of its role."""
    tags = log_probs.argmax(axis=2)
    before = np.zeros_like(tags)
    before[:, 1:] = tags[:, :-1]
    # Most rows are well formed as they stand, and then no other path scores higher.
    broken = ((tags > 0) & (tags % 2 == 0) & (before != tags) & (before != tags - 1)).any(axis=1)
    if broken.any():
        tags[broken] = _viterbi(log_probs[broken])
    return tags


def _viterbi(log_probs: NDArray) -> NDArray:
    totals = log_probs.transpose(1, 0, 2).copy()
    totals[0, :, 2::2] = -np.inf
    for before, now in zip(totals, totals[1:], strict=False):
        reach = np.repeat(before.max(axis=1, keepdims=True), now.shape[1], axis=1)
        np.maximum(before[:, 1::2], before[:, 2::2], out=reach[:, 2::2])
        now += reach
    paths = totals.argmax(axis=2).T.tolist()
    for row, path in enumerate(paths):
        for word in range(len(path) - 1, 0, -1):
            if (tag := path[word]) and tag % 2 == 0:
                goes_on = totals[word - 1, row, tag] > totals[word - 1, row, tag - 1]
                path[word - 1] = tag if goes_on else tag - 1
    return np.array(paths)


def _runs(target: dict[int, int], taken: set[int]) -> list[tuple[int, int]]:
    """Join neighbouring words into parts, across the white space tokens between them."""
    runs: list[tuple[int, int]] = []
    for token in sorted(target.keys() - taken):
        if runs and target[runs[-1][1] - 1] + 1 == target[token]:
            runs[-1] = (runs[-1][0], token + 1)
        else:
            runs.append((token, token + 1))
    return runs
