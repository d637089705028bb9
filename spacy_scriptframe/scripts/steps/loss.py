"""The losses of the step network. Other scripts' steps stand in as a main event's distractors."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import softplus

from ...runtime.padding import pad
from ..sequence import closure
from ..task import Plan
from .decoding import SHORTLIST
from .network import IMPOSSIBLE, StepHeads, topic

TEMPERATURE = 0.07
# How often a pool is a handful of stray steps, lacks the script, or holds its repeats.
SMALL_POOL, NO_FIT, WITH_REPEATS = 0.25, 0.08, 0.25


class Told(NamedTuple):
    """One labelled script. Its texts are rows of a table of vectors."""

    rows: list[int]
    """The row of each candidate."""
    plan: Plan


class Pool(NamedTuple):
    """Steps of this batch and of earlier ones, row by row."""

    vectors: Tensor
    texts: np.ndarray
    main_events: np.ndarray
    scripts: np.ndarray
    """A number from 0 to 1 that the steps of one script share."""


def step_loss(heads: StepHeads, mains: Tensor, pool: Pool, told: Sequence[Told]) -> Tensor:
    """`mains` holds the vector of each script's main event."""
    return (
        _selection_loss(heads, mains, pool, told)
        + _same_loss(heads, pool.vectors, told)
        + _order_loss(heads, mains, pool.vectors, told)
    )


def _selection_loss(heads: StepHeads, mains: Tensor, pool: Pool, told: Sequence[Told]) -> Tensor:
    device = mains.device
    cosines = topic(mains) @ topic(pool.vectors).T
    own, foreign, offered = np.zeros((3, *cosines.shape), bool)
    for i, (rows, plan) in enumerate(told):
        own[i, [rows[e] for step in plan.steps for e in step.events]] = True
        foreign[i] = pool.main_events != hash(plan.main_event)
        foreign[i, rows] = True
        foreign[i] &= ~np.isin(pool.texts, pool.texts[own[i]])
        if random.random() < SMALL_POOL:
            offered[i] = np.random.random(len(pool.texts)) < random.expovariate(0.1) / len(
                pool.texts
            )
        else:
            offered[i] = (pool.scripts + random.random()) % 1 < random.uniform(0.1, 1)
        offered[i, rows] = True
        offered[i] &= foreign[i]
        if random.random() > NO_FIT:
            kept = None if random.random() < WITH_REPEATS else 1
            offered[i, [rows[e] for step in plan.steps for e in step.events[:kept]]] = True
    wanted, wrong, shown = torch.from_numpy(np.stack([own, foreign, offered])).to(device)
    # The encoder learns from this batch alone. Given the others, it learns to tell old from new.
    fresh = sum(len(rows) for rows, _ in told)
    logits = cosines[:, :fresh] / TEMPERATURE
    rivals = torch.where(wrong[:, :fresh], logits, IMPOSSIBLE).logsumexp(dim=1, keepdim=True)
    ranking = _mean(softplus(rivals - logits), wanted[:, :fresh])

    best = torch.where(shown, cosines, -2).topk(min(SHORTLIST, cosines.shape[1])).indices
    mask, targets = shown.gather(1, best), wanted.gather(1, best).float()
    verdicts = heads.select(mains.detach(), pool.vectors.detach()[best], mask)
    losses = binary_loss(verdicts, targets.expand_as(verdicts), reduction="none")
    return 0.7 * ranking + _mean(losses.sum(dim=0) + losses[-1], mask)


def _same_loss(heads: StepHeads, vectors: Tensor, told: Sequence[Told]) -> Tensor:
    members = [
        np.array([(rows[e], n) for n, step in enumerate(plan.steps, 1) for e in step.events], int)
        for rows, plan in told
    ]
    rows, steps = pad([m.reshape(-1, 2) for m in members], vectors.device).unbind(-1)
    logits, alike = heads.same(vectors[rows]), steps[:, :, None] == steps[:, None]
    pairs = ((steps[:, :, None] > 0) & (steps[:, None] > 0)).triu(1)
    # Each wording is set against the other steps of its script, of which few are near it.
    real = steps > 0
    rivals = torch.where(real[:, None] & ~alike, logits, IMPOSSIBLE).logsumexp(-1, keepdim=True)
    return 0.3 * _mean(softplus(-logits) + softplus(rivals - logits), pairs & alike) + 0.3 * _mean(
        softplus(rivals[..., 0]), real
    )


def _order_loss(heads: StepHeads, mains: Tensor, vectors: Tensor, told: Sequence[Told]) -> Tensor:
    device = mains.device
    heads_of_steps = [np.array([t.rows[s.events[0]] for s in t.plan.steps], int) for t in told]
    rows = pad(heads_of_steps, device, -1)
    bound = pad([closure(len(t.plan.steps), t.plan.edges) for t in told], device)
    mask = rows >= 0
    before, free, follows, starts = heads.order(mains, vectors[rows], mask)
    pairs = (mask[:, :, None] & mask[:, None]).triu(1)
    loose = pairs & ~bound
    # A plain chain may be only one teller's order, so it says nothing about what is free.
    knows_free = loose.flatten(1).any(dim=1)[:, None, None]
    direct = bound & ((bound.float() @ bound.float()) == 0)
    may_follow = direct | loose | loose.transpose(1, 2)
    may_start = mask & ~bound.any(dim=1)
    return (
        3 * _mean(softplus(-before), bound)
        + _mean(softplus(-before), direct)
        + _mean(binary_loss(free, loose.float(), reduction="none"), (direct | loose) & knows_free)
        - 0.4 * _mean(torch.where(may_follow, follows, IMPOSSIBLE).logsumexp(-1), direct.any(dim=2))
        - 0.3 * _mean(torch.where(may_start, starts, IMPOSSIBLE).logsumexp(-1), mask.any(dim=1))
    )


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return torch.where(mask, values, 0).sum() / mask.sum().clamp(min=1)
