"""The torch back end of the passage network, and its loss."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from spacy.util import minibatch
from thinc.api import Model
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ...runtime.padding import pad
from ...runtime.shim import ONE_AT_A_TIME, ModuleShim, module_of, shim_of
from .decoding import BEFORE, LINK, OUTCOMES, SAME, STEP, UNREAL, Verdicts
from .gold import UNKNOWN, Gold, joined_gold
from .network import PassageHeads
from .plays import Play, Window, joined, spans_of_windows, to_window

WINDOWS_PER_PASS = 16
# The chance that a training text is put after the one before it, as an unrelated passage.
JOIN = 0.4


def build_model(width: int) -> Model:
    """Make the network. It is initialized with the sizes of its inputs and outputs as `Y`."""
    return Model(
        "passage_network",
        _forward,
        init=_init,
        shims=[ModuleShim(PassageHeads)],
        attrs={"width": width, "finds_passages": True, "learn": _learn},
    )


def _init(model: Model, X: Any, Y: dict[str, int]) -> None:
    shim_of(model).build(**Y, width=model.attrs["width"])


def _run(heads: PassageHeads, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
    device = heads.event.weight.device
    states, *others = (pad(column, device) for column in zip(*windows, strict=True))
    sizes = [[len(w.states) for w in windows], [w.places.shape[1] for w in windows]]
    return heads(states.float(), *others, torch.tensor(sizes, device=device))


def _by_length(windows: Sequence[Window]) -> list[list[int]]:
    order = sorted(range(len(windows)), key=lambda i: len(windows[i].states))
    return list(minibatch(order, WINDOWS_PER_PASS))


def _forward(
    model: Model, windows: list[Window], is_train: bool
) -> tuple[list[Verdicts], Callable]:
    heads, verdicts = module_of(model), dict[int, Verdicts]()
    with ONE_AT_A_TIME, torch.no_grad():
        for indices in _by_length(windows):
            outputs = (t.cpu().numpy() for t in _run(heads.eval(), [windows[i] for i in indices]))
            verdicts.update(zip(indices, map(Verdicts, *outputs), strict=True))
    return [verdicts[i] for i in range(len(windows))], lambda _: None


def _learn(model: Model, lessons: list[tuple[Play, Gold]], dropout: float) -> float:
    """Add one batch to the gradients, and give its loss."""
    heads = module_of(model).train()
    heads.dropout.p = dropout
    runs: list[list[tuple[Play, Gold]]] = []
    for lesson in lessons:
        if not runs or random.random() > JOIN:
            runs.append([])
        runs[-1].append(lesson)
    windows, golds = [], []
    for run in runs:
        play, gold = joined([p for p, _ in run]), np.stack(joined_gold([g for _, g in run]))
        for seen, _ in spans_of_windows(len(play.roles)):
            windows.append(to_window(play, seen))
            golds.append(gold[:, seen.start : seen.stop])
    events, total = sum(gold.shape[1] for gold in golds), 0.0
    for indices in _by_length(windows):
        outputs = _run(heads, [windows[i] for i in indices])
        loss = (
            _loss(*outputs, pad([golds[i] for i in indices], outputs[0].device, UNKNOWN)) / events
        )
        loss.backward()
        total += loss.item()
    return total


def _loss(events: Tensor, pairs: Tensor, gold: Tensor) -> Tensor:
    is_step, passage, position, unreal, outcome = gold.unbind(dim=1)

    def binary(logits: Tensor, wanted: Tensor, known: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(
            logits[known], wanted[known].float(), reduction="sum"
        )

    both = ((passage[:, :, None] >= 0) & (passage[:, None] >= 0)).triu(1)
    linked = passage[:, :, None] == passage[:, None]
    gap = position[:, None] - position[:, :, None]
    # The decoder names an outcome by all of a passage's events, each of which knows part of it.
    members = linked & (passage[:, None] >= 0)
    size = members.sum(dim=-1).clamp(min=1)
    own = events[..., OUTCOMES:]
    pooled = members.float() @ own / size[..., None].sqrt()
    alone, together = (
        cross_entropy(logits.transpose(1, 2), outcome, ignore_index=UNKNOWN, reduction="none")
        for logits in (own, pooled)
    )
    return (
        0.5 * binary(events[..., STEP], is_step, is_step >= 0)
        + 2 * binary(events[..., UNREAL], unreal, unreal >= 0)
        + (0.15 * alone + 1.5 * together / size).sum()
        + 0.7 * binary(pairs[..., LINK], linked, both)
        + binary(pairs[..., SAME], gap == 0, both & linked)
        + 0.7 * binary(pairs[..., BEFORE], gap > 0, both & linked & (gap != 0))
    )
