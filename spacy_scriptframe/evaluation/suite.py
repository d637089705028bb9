"""Every accuracy measure of one pipeline, as the contents of a metrics file."""

import random
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language

from ..frames.scorer import count, measures
from ..io.reading import read_labelled
from ..loading import tagger_of
from ..records import Record
from ..training.augment import Augmenter, lower, upper
from ..training.calibration import verdicts
from .intervals import draws, with_interval
from .predictions import at_threshold, predict

# The paper keeps only what has a confidence of 1.0; this is the least that rounds to it.
PAPER_FILTER = 0.995
SCORE_BANDS = ((0.0, 0.65), (0.65, 0.85), (0.85, 0.95), (0.95, 1.01))


def evaluate(nlp: Language, corpus: Path, name_types: list[str]) -> dict[str, Any]:
    """Score `dev.jsonl`, `test.jsonl` and each `eval/*.jsonl` of a corpus folder."""
    tagger = tagger_of(nlp)
    metrics: dict[str, Any] = {
        "threshold": tagger.threshold,
        "role_threshold": tagger.role_threshold,
    }
    for split in ("dev", "test"):
        golds = list(read_labelled(corpus / f"{split}.jsonl"))
        found = predict(nlp, golds)
        certain = [at_threshold(record, PAPER_FILTER, PAPER_FILTER) for record in found]
        metrics[split] = {
            "ours": _by_language(golds, found),
            "filter": _by_language(golds, certain),
        }
    for change in (upper, lower):
        changed = list(map(change, golds))
        metrics[f"test_{change.__name__}"] = _summary(changed, predict(nlp, changed))
    metrics["renamed"] = _renamed(nlp, golds, found, name_types)
    for path in sorted(corpus.glob("eval/*.jsonl")):
        golds = list(read_labelled(path))
        found = predict(nlp, golds)
        metrics[path.stem] = {
            **_summary(golds, found),
            "with_frame": float(np.mean([bool(record["frames"]) for record in found])),
            "bands": _bands(golds, found),
        }
    return metrics


def _by_language(golds: list[Record], found: list[Record]) -> dict[str, Any]:
    scores = {"all": _summary(golds, found)}
    for language in sorted({gold["lang"] for gold in golds if "lang" in gold}):
        chosen = [i for i, gold in enumerate(golds) if gold.get("lang") == language]
        scores[language] = _summary([golds[i] for i in chosen], [found[i] for i in chosen])
    return scores


def _summary(golds: list[Record], found: list[Record]) -> dict[str, Any]:
    """Give each measure as its value and its 95% bootstrap interval over texts."""
    counts = list(map(count, golds, found))
    keys = sorted(set().union(*counts))
    table = np.array([[one[key] for key in keys] for one in counts]).reshape(len(counts), -1)
    totals = (draws(len(table)) @ table).tolist()
    samples = [measures(dict(zip(keys, row, strict=True))) for row in totals]
    summary: dict[str, Any] = {"texts": len(golds)}
    for name, value in measures(sum(counts, Counter())).items():
        if value is not None:
            summary[name] = with_interval(value, [sample[name] or 0.0 for sample in samples])
    return summary


def _bands(golds: list[Record], found: list[Record]) -> list[dict[str, float]]:
    """For each band of scores: how many frames, their mean score, and the share that is right."""
    judged = list(verdicts(golds, found))
    bands = []
    for low, high in SCORE_BANDS:
        inside = [(s, right) for unit, s, right in judged if unit == "frame" and low <= s < high]
        score, right = np.mean(inside or [(0.0, False)], axis=0).round(4).tolist()
        bands.append({"from": low, "frames": len(inside), "score": score, "right": right})
    return bands


def _renamed(
    nlp: Language, golds: list[Record], found: list[Record], name_types: list[str]
) -> dict[str, float]:
    """How often other names change the list of a sentence's frames."""
    augmenter = Augmenter(golds, 1.0, name_types, random.Random(0))
    renamed = list(map(augmenter.rename, golds))
    changed = [
        [frame["name"] for frame in before["frames"]]
        != [frame["name"] for frame in after["frames"]]
        for before, after in zip(found, predict(nlp, renamed), strict=True)
        if before["text"] != after["text"]
    ]
    return {"texts": len(changed), "changed": sum(changed) / max(len(changed), 1)}
