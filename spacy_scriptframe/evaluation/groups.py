"""How well steps are grouped, against people's groups and beside plain clustering."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.language import Language
from spacy.util import minibatch
from transformers import AutoModel, AutoTokenizer

from ..io.reading import read_jsonl
from ..loading import inducer_of
from ..records import Record
from ..scripts.grouping import cluster, group_steps
from .intervals import mean

BASELINE = "sentence-transformers/all-MiniLM-L6-v2"
BASELINE_THRESHOLDS = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7)
# The scenarios that are also training or dev events of the probing paper. Settings are chosen
# on these, and the others are in no training set.
DEV = ("baking a cake", "borrowing a book", "flying in", "riding on a bus", "taking a bath")


def score_groups(nlp: Language, corpus: Path) -> dict[str, dict[str, list[float]]]:
    """Give B-cubed F1 on DeScript's dev and test scenarios, and on InScript's stories if any."""
    descript = [record for _, record in read_jsonl(corpus / "descript_groups.jsonl")]
    sets = {
        "dev": [r for r in descript if r["main_event"].startswith(DEV)],
        "test": [r for r in descript if not r["main_event"].startswith(DEV)],
        "inscript": [record for _, record in read_jsonl(corpus / "inscript_groups.jsonl")],
    }
    vectors = {name: list(map(_plain_vectors, records)) for name, records in sets.items()}

    def ours(record: Record) -> float:
        tellings = [[text for text, _ in telling] for telling in record["tellings"]]
        groups = group_steps(inducer_of(nlp).model, record["main_event"], tellings)
        return b_cubed(record, list(chain(*groups)))

    def plain(name: str, threshold: float) -> list[float]:
        groups = (cluster(v @ v.T, np.ones(len(v)), threshold).tolist() for v in vectors[name])
        return mean(list(map(b_cubed, sets[name], groups)))

    best = max(BASELINE_THRESHOLDS, key=lambda threshold: plain("dev", threshold))
    return {
        name: {"ours": mean(list(map(ours, records))), "plain": plain(name, best)}
        for name, records in sets.items()
        if records
    }


def b_cubed(record: Record, groups: Sequence[int]) -> float:
    """Give the F1 of B-cubed precision and recall, over the steps that people put in a set."""
    wanted = (name for telling in record["tellings"] for _, name in telling)
    pairs = [(name, group) for name, group in zip(wanted, groups, strict=True) if name]
    both, gold, found = Counter(pairs), Counter(n for n, _ in pairs), Counter(g for _, g in pairs)
    precision = np.mean([both[pair] / found[pair[1]] for pair in pairs])
    recall = np.mean([both[pair] / gold[pair[0]] for pair in pairs])
    return float(2 * precision * recall / (precision + recall))


@torch.inference_mode()
def _plain_vectors(record: Record) -> NDArray:
    tokenizer, encoder = _baseline()
    texts, sums = [text for telling in record["tellings"] for text, _ in telling], []
    order = np.argsort(list(map(len, texts)))
    for rows in minibatch(order, 64):
        inputs = tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
        sums.append((encoder(**inputs)[0] * inputs.attention_mask[..., None]).sum(dim=1))
    return torch.nn.functional.normalize(torch.cat(sums)).numpy()[np.argsort(order)]


@cache
def _baseline() -> tuple[Any, Any]:
    return AutoTokenizer.from_pretrained(BASELINE), AutoModel.from_pretrained(BASELINE)
