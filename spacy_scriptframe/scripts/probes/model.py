"""The paper's three probes as one Thinc model: include, start, then follow a greedy chain."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from thinc.api import Model
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...errors import InputError
from ...runtime.shim import ONE_AT_A_TIME, ModuleShim, module_of, shim_of
from ...runtime.transformer import autocast
from ..task import Plan, PlannedStep, Question, Thresholds
from .network import LABEL_WORDS, MODES, Pair, Probe

PAPER_NEGATIVES = 100
MARGIN = 1.0
PIECES_PER_PASS = 2048
# A probe that includes nearly everything would take weeks to chain it on a CPU. The steps past
# this many follow in the order of their scores.
MAX_CHAINED = 30

Lesson = tuple[Question, Plan]


def build_probes(name: str, mode: str, pairs: int, negatives: int, mixed_precision: bool) -> Model:
    """Make the model. Each update trains each probe on `pairs` pairs of texts."""
    if mode not in MODES:
        raise InputError(f"the mode {mode!r} is none of {', '.join(MODES)}")
    return Model(
        "probes",
        _forward,
        init=_init,
        layers=[Model(task, _forward, shims=[ModuleShim(Probe)]) for task in LABEL_WORDS],
        attrs={
            "name": name,
            "mode": mode,
            "pairs": pairs,
            "negatives": negatives,
            "mixed_precision": mixed_precision,
            "separate_layers": True,
            "learn": _learn,
            "ask": ask,
        },
    )


def ask(model: Model, task: str, pairs: Sequence[Pair]) -> NDArray:
    """Give the log-odds of "include" or of "before" for each pair, or its start score."""
    probe, answers = _probe(model, task), np.zeros(len(pairs))
    rows = probe.rows(pairs)
    with ONE_AT_A_TIME, torch.no_grad():
        for indices, out in _passes(model, probe.eval(), rows):
            if probe.labels:
                out = out[:, probe.labels[0]] - out[:, probe.labels[1]]
            answers[indices] = out.cpu().numpy()
    return answers


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    for layer in model.layers:
        shim_of(layer).build(name=model.attrs["name"], mode=model.attrs["mode"], task=layer.name)


def _probe(model: Model, task: str) -> Probe:
    return module_of(next(layer for layer in model.layers if layer.name == task))


def _passes(model: Model, probe: Probe, rows: list[list[int]]) -> list[tuple[list[int], Tensor]]:
    """Run rows of like length together, to waste little on padding."""
    order, results = sorted(range(len(rows)), key=lambda i: -len(rows[i])), []
    with autocast(probe.model.device, model.attrs["mixed_precision"]):
        while order:
            longest = len(rows[order[0]])
            alike = sum(len(rows[i]) > 0.75 * longest for i in order)
            size = min(alike, max(1, PIECES_PER_PASS // longest))
            indices, order = order[:size], order[size:]
            results.append((indices, probe([rows[i] for i in indices])))
    return results


def _forward(
    model: Model, X: tuple[list[Question], Thresholds], is_train: bool
) -> tuple[list[Plan], Callable]:
    questions, thresholds = X
    return [_answer(model, question, thresholds) for question in questions], lambda _: None


def _answer(model: Model, question: Question, thresholds: Thresholds) -> Plan:
    main, texts, keep_all, first = question
    left = sorted(range(len(texts)), key=texts.__getitem__)
    scores = np.ones(len(texts))
    if not keep_all:
        odds = ask(model, "inclusion", [(main, texts[i]) for i in left])
        scores[left] = 1 / (1 + np.exp(-odds))
        left = [i for i in left if scores[i] >= thresholds.step or i == first]
    left.sort(key=lambda i: (i != first, -scores[i]))
    chained = len(left) if keep_all else MAX_CHAINED
    left, unordered = left[:chained], left[chained:]
    chain = [] if first is None else [left.pop(0)]
    while left:
        task, text = ("order", texts[chain[-1]]) if chain else ("start", main)
        chain.append(left.pop(ask(model, task, [(text, texts[i]) for i in left]).argmax()))
    return Plan(main, [PlannedStep([i], float(scores[i])) for i in chain + unordered])


def _learn(model: Model, lessons: list[Lesson], dropout: float) -> float:
    """Add a sample of each task's pairs to the gradients. The encoder has its own dropout."""
    scripts = [
        (question.main_event, [question.candidates[step.events[0]] for step in plan.steps])
        for question, plan in lessons
        if len(plan.steps) > 1
    ]
    if model.attrs["mode"] == "pretrained" or not scripts:
        return 0.0
    total = 0.0
    for task_loss in (_inclusion_loss, _start_loss, _order_loss):
        if (loss := task_loss(model, scripts)) is not None:
            loss.backward()
            total += loss.item()
    return total


def _run(model: Model, task: str, pairs: list[Pair]) -> tuple[Tensor, list[int]]:
    probe = _probe(model, task).train()
    indices, outputs = zip(*_passes(model, probe, probe.rows(pairs)), strict=True)
    return torch.cat(outputs)[np.argsort(np.concatenate(indices))], probe.labels


def _inclusion_loss(model: Model, scripts: list[tuple[str, list[str]]]) -> Tensor | None:
    negatives, pairs = model.attrs["negatives"], []
    for _ in range(max(1, model.attrs["pairs"] // (1 + negatives))):
        main, steps = random.choice(scripts)
        others = [text for name, texts in scripts if name != main for text in texts]
        if not others:
            return None
        pairs += [(main, t) for t in (random.choice(steps), *random.choices(others, k=negatives))]
    logits, (include, exclude) = _run(model, "inclusion", pairs)
    # With fewer negatives than the paper's, this offset leaves the odds that 100 would teach.
    logits[:, include] += math.log(PAPER_NEGATIVES / negatives)
    words = [exclude if i % (1 + negatives) else include for i in range(len(pairs))]
    return cross_entropy(logits, torch.tensor(words, device=logits.device))


def _start_loss(model: Model, scripts: list[tuple[str, list[str]]]) -> Tensor:
    pairs: list[Pair] = []
    sizes = []
    for main, steps in scripts:
        if len(kept := steps[: model.attrs["pairs"] - len(pairs)]) > 1:
            pairs += [(main, step) for step in kept]
            sizes.append(len(kept))
    scores = _run(model, "start", pairs)[0].split(sizes)
    return torch.stack([(s[1:] + MARGIN - s[0]).relu().sum() for s in scores]).mean()


def _order_loss(model: Model, scripts: list[tuple[str, list[str]]]) -> Tensor:
    pairs, swapped = [], []
    for _, steps in random.choices(scripts, k=model.attrs["pairs"]):
        i, j = random.sample(range(len(steps)), 2)
        pairs.append((steps[i], steps[j]))
        swapped.append(i > j)
    logits, labels = _run(model, "order", pairs)
    return cross_entropy(logits, torch.tensor([labels[s] for s in swapped], device=logits.device))
