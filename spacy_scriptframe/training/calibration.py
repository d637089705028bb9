"""Fit a tagger's scores and threshold to fully labelled dev text."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, starmap

import numpy as np
from spacy.language import Language

from ..errors import InputError
from ..evaluation.predictions import at_threshold, predict
from ..frames.decoding import UNCALIBRATED, Calibration
from ..frames.scorer import count, counted, is_right, measures
from ..loading import tagger_of
from ..records import Record

LOWEST = 0.1
THRESHOLDS = [round(0.2 + 0.05 * i, 2) for i in range(13)]
ROLE_THRESHOLDS = [round(0.05 * i, 2) for i in range(13)]
# A record's scores have three decimals, so this is the middle of its first and last step.
EDGE = 2.5e-4


def calibrate(nlp: Language, golds: list[Record]) -> None:
    """Set the tagger's Platt scaling, then the thresholds with the best F1."""
    if any(gold.get("partial") for gold in golds) or not any(gold["frames"] for gold in golds):
        raise InputError("calibrating needs fully labelled texts, some of them with frames")
    tagger = tagger_of(nlp)
    tagger.cfg.update(frame_calibration=UNCALIBRATED, role_calibration=UNCALIBRATED)
    tagger.threshold, tagger.role_threshold = LOWEST, 0.0
    judged = list(verdicts(golds, predict(nlp, golds)))
    for unit in ("frame", "role"):
        tagger.cfg[f"{unit}_calibration"] = fit([(s, ok) for u, s, ok in judged if u == unit])
    predictions = predict(nlp, golds)

    def score(name: str, threshold: float, role_threshold: float) -> float:
        kept = (at_threshold(p, threshold, role_threshold) for p in predictions)
        return measures(sum(map(count, golds, kept), Counter()))[name] or 0.0

    tagger.threshold = max(THRESHOLDS, key=lambda t: score("fulltext_f", t, 0.0))
    tagger.role_threshold = max(
        ROLE_THRESHOLDS, key=lambda t: score("role_word_f", tagger.threshold, t)
    )
    nlp.get_pipe_config(tagger.name).update(tagger.settings)


def verdicts(golds: list[Record], found: list[Record]) -> Iterator[tuple[str, float, bool]]:
    """Yield "frame" or "role", a score, and whether it was right. Roles are of right frames."""
    for frame, partner in chain.from_iterable(starmap(counted, zip(golds, found, strict=True))):
        yield "frame", frame["score"], partner is not None and is_right(partner, frame)
        if partner and partner["name"] == frame["name"]:
            wanted = {(r["name"], r["start"], r["end"]) for r in partner.get("roles", ())}
            for role in frame["roles"]:
                yield "role", role["score"], (role["name"], role["start"], role["end"]) in wanted


def fit(judged: list[tuple[float, bool]]) -> Calibration:
    """Logistic regression on log-odds by Newton's method, with a weak pull toward no change."""
    scores, right = np.array(judged).reshape(-1, 2).T
    scores = scores.clip(EDGE, 1 - EDGE)
    inputs = np.stack([np.log(scores / (1 - scores)), np.ones_like(scores)], axis=1)
    weights = np.zeros(2)
    for _ in range(25):
        p = 1 / (1 + np.exp(-inputs @ weights))
        gradient = inputs.T @ (p - right) + weights - UNCALIBRATED
        weights -= np.linalg.solve(inputs.T * (p * (1 - p)) @ inputs + np.eye(2), gradient)
    slope, offset = weights.round(4).tolist()
    return slope, offset
