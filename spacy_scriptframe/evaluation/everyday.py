"""The probing paper's measures, and edge F1, for any inducer of a given main event."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations, islice
from pathlib import Path
from typing import Any

from rouge_score.rouge_scorer import RougeScorer
from spacy.language import Language
from tqdm import tqdm

from ..annotations import Edges
from ..corpora.scripts import steps_of
from ..inducing import induce
from ..io.reading import read_items, read_labelled
from ..loading import inducer_of
from ..records import Record
from .intervals import mean

ROUGE = RougeScorer(["rougeL"], use_stemmer=True)
CHANCE_DRAWS = 50

Measures = dict[str, float]


def score_split(
    nlp: Language, corpus: Path, split: str, events: int | None = None
) -> dict[str, list[float]]:
    """Give each measure's mean over the split's events, with its interval."""
    pool = _pool(corpus, split)
    golds = tqdm(list(read_labelled(corpus / f"{split}.jsonl"))[:events], disable=None, leave=False)
    return _means(score_event(nlp, gold, pool) for gold in golds)


def score_unseen(nlp: Language, corpus: Path, split: str) -> dict[str, list[float]]:
    """The same without the events whose very script is also that of a training event."""
    seen = {record["text"] for record in read_labelled(corpus / "paper.jsonl")}
    golds = (gold for gold in read_labelled(corpus / f"{split}.jsonl") if gold["text"] not in seen)
    pool = _pool(corpus, split)
    return _means(score_event(nlp, gold, pool) for gold in golds)


def _pool(corpus: Path, split: str) -> list[str]:
    return [item.text for item in read_items(corpus / f"{split}_pool.txt", lines=True)]


def score_event(nlp: Language, gold: Record, pool: list[str]) -> Measures:
    steps, rng = steps_of(gold), random.Random(0)

    def script(candidates: list[str], **options: Any) -> list[str]:
        shuffled = rng.sample(candidates, len(candidates))
        return [s.text for s in induce(gold["main_event"], shuffled, nlp=nlp, **options).steps]

    ordered = partial(script, steps, keep_all=True)
    measures = _whole(steps, script(pool)) | _order(steps, ordered(), ordered(first=steps[0]))
    if ask := inducer_of(nlp).model.attrs.get("ask"):
        # The order probe's own verdicts, which no greedy chain has blurred.
        pairs = [(a, b) for a, b in combinations(steps, 2) if a != b]
        odds = ask(inducer_of(nlp).model, "order", [*pairs, *((b, a) for a, b in pairs)])
        forward, backward = odds.reshape(2, -1)
        measures["probe_pairs"] = ((forward > 0).mean() + (backward < 0).mean()) / 2
    return measures


def score_chance(corpus: Path, split: str, events: int | None = None) -> dict[str, list[float]]:
    """Score shuffles of the gold steps."""
    rng = random.Random(0)

    def shuffled(steps: list[str]) -> list[str]:
        return rng.sample(steps, len(steps))

    def shuffles(steps: list[str]) -> Measures:
        tries = [
            _order(steps, shuffled(steps), [steps[0], *shuffled(steps[1:])])
            for _ in range(CHANCE_DRAWS)
        ]
        return {name: sum(one[name] for one in tries) / len(tries) for name in tries[0]}

    return _means(
        shuffles(steps_of(gold))
        for gold in islice(read_labelled(corpus / f"{split}.jsonl"), events)
    )


def score_edges(nlp: Language, path: Path) -> dict[str, list[float]]:
    """Give edge F1 on partly ordered scripts: with proScript's root and goal, and without."""

    def one(gold: Record) -> Measures:
        steps, wanted = steps_of(gold), gold["scripts"][0]["edges"]
        script = induce(gold["main_event"], sorted(steps), keep_all=True, nlp=nlp)
        found = [step.text for step in script.steps]
        return {
            name: _f1(_edges(steps, wanted, ends), _edges(found, script.edges, ends))[2]
            for name, ends in (("edge_f", True), ("inner_edge_f", False))
        }

    return _means(map(one, read_labelled(path)))


def _edges(steps: Sequence[str], edges: Edges, ends: bool) -> set[tuple[str | None, str | None]]:
    named: set[tuple[str | None, str | None]] = {(steps[i], steps[j]) for i, j in edges}
    if ends:
        named |= {(None, step) for step in {*steps} - {steps[j] for _, j in edges}}
        named |= {(step, None) for step in {*steps} - {steps[i] for i, _ in edges}}
    return named


def _whole(steps: list[str], found: list[str]) -> Measures:
    names = [f"{task}_{letter}" for task in ("whole", "inclusion") for letter in "prf"]
    return dict(zip(names, (*_rouge(steps, found), *_f1({*steps}, {*found})), strict=True))


def _order(steps: list[str], free: list[str], started: list[str]) -> Measures:
    pairs = [(a, b) for a, b in combinations(steps, 2) if steps.count(a) == steps.count(b) == 1]
    return {
        "start": free[0] == steps[0],
        "order_given_first": _rouge(steps, started)[2],
        "order": _rouge(steps, free)[2],
        "pairs": sum(free.index(a) < free.index(b) for a, b in pairs) / max(len(pairs), 1),
    }


def _rouge(steps: list[str], found: list[str]) -> tuple[float, float, float]:
    return ROUGE.score(" ".join(steps), " ".join(found))["rougeL"]


def _f1(wanted: set, found: set) -> tuple[float, float, float]:
    right = len(wanted & found)
    both = len(wanted) + len(found)
    return right / (len(found) or 1), right / (len(wanted) or 1), 2 * right / both if both else 1.0


def _means(events: Iterable[Measures]) -> dict[str, list[float]]:
    columns = defaultdict(list)
    for measures in events:
        for name, value in measures.items():
            columns[name].append(value)
    return {name: mean(values) for name, values in columns.items()}
