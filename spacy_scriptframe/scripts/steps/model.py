"""The torch back end: a sentence encoder and the heads, as a Thinc model."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from thinc.api import Model
from torch import Tensor, nn

from ...runtime.padding import pad
from ...runtime.pieces import whole_pieces
from ...runtime.shim import ONE_AT_A_TIME, ModuleShim, module_of, shim_of
from ...runtime.transformer import backbone_of, read_pieces, whole_tokenizer
from ..task import Plan, Question, Thresholds
from .decoding import answer, readable
from .loss import Pool, Told, step_loss
from .network import StepHeads

PIECES_PER_PASS = 2048
# Steps of earlier batches that are kept as distractors. Their vectors drift little in that time.
REMEMBERED = 3500


class OneQuestion(nn.Module):
    """A method of the heads for one main event, as `Network.run` describes it."""

    def __init__(self, heads: StepHeads, head: str) -> None:
        super().__init__()
        self.heads, self.head = heads, head

    def forward(self, main: Tensor, vectors: Tensor) -> list[Tensor]:
        main, vectors = main[None], vectors[None]
        if self.head == "same":
            return [self.heads.same(vectors)[0]]
        mask = torch.ones_like(vectors[..., 0], dtype=torch.bool)
        if self.head == "select":
            return [self.heads.select(main, vectors, mask)[-1, 0]]
        return [output[0] for output in self.heads.order(main, vectors, mask)]


class TorchNetwork:
    """Encodes a text once for as long as it lives, in which the weights must not change."""

    def __init__(self, model: Model) -> None:
        self.model, self.heads = model, module_of(model)
        self.known: dict[str, NDArray] = {}

    def encode(self, texts: Sequence[str]) -> NDArray:
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            with ONE_AT_A_TIME, torch.no_grad():
                vectors = _encode(self.model, new, is_train=False).cpu().numpy()
            self.known.update(zip(new, vectors, strict=True))
        return np.array([self.known[text] for text in texts])

    def run(self, head: str, main: NDArray, vectors: NDArray) -> list[NDArray]:
        tensors = (torch.from_numpy(a).to(self.heads.same_line.device) for a in (main, vectors))
        with ONE_AT_A_TIME, torch.no_grad():
            return [out.cpu().numpy() for out in OneQuestion(self.heads, head).eval()(*tensors)]


def build_model(encoder: Model, width: int) -> Model:
    return Model(
        "step_network",
        _forward,
        init=_init,
        layers=[encoder],
        shims=[ModuleShim(StepHeads)],
        attrs={"width": width, "learn": Learner(), "network": TorchNetwork},
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize()
    inputs = backbone_of(model).transformer.config.hidden_size
    shim_of(model).build(inputs=inputs, width=model.attrs["width"])


def _forward(
    model: Model, X: tuple[list[Question], Thresholds], is_train: bool
) -> tuple[list[Plan], Callable]:
    questions, thresholds = X
    network = TorchNetwork(model)
    return [answer(network, question, thresholds) for question in questions], lambda _: None


def _encode(model: Model, texts: Sequence[str], is_train: bool) -> Tensor:
    tokenizer = whole_tokenizer(backbone_of(model))
    rows = [whole_pieces(tokenizer, text) for text in texts]
    order = sorted(range(len(rows)), key=lambda i: -len(rows[i]))
    vectors, start = [], 0
    while start < len(order):
        longest = len(rows[order[start]])
        ahead = order[start : start + PIECES_PER_PASS // longest]
        ids = [rows[i] for i in ahead if len(rows[i]) > 0.6 * longest]
        pieces = read_pieces(model.layers[0], ids, is_train)
        mask = pad([np.ones(len(row), bool) for row in ids], pieces.device)
        vectors.append(module_of(model).pool(pieces, mask))
        start += len(ids)
    return torch.cat(vectors)[np.argsort(order)]


class Learner:
    """Adds one batch to the gradients, and gives its loss."""

    def __init__(self) -> None:
        self.earlier: Pool | None = None

    def __call__(self, model: Model, lessons: list[tuple[Question, Plan]], dropout: float) -> float:
        lessons = [(question, plan) for question, plan in lessons if plan.steps]
        if not lessons:
            return 0.0
        heads = module_of(model).train()
        heads.dropout.p = dropout
        texts: list[str] = []
        told, owners = [], []
        for i, (question, plan) in enumerate(lessons):
            size = len(question.candidates)
            told.append(Told(list(range(len(texts), len(texts) + size)), plan))
            texts += map(readable, question.candidates)
            owners += [i] * size
        mains = [readable(question.main_event) for question, _ in lessons]
        vectors = _encode(model, mains + texts, is_train=True)
        pool = Pool(
            vectors[len(mains) :],
            np.array([hash(text) for text in texts]),
            np.array([hash(plan.main_event) for _, plan in lessons])[owners],
            np.array([random.random() for _ in lessons])[owners],
        )
        if self.earlier:
            columns = map(np.concatenate, zip(pool[1:], self.earlier[1:], strict=True))
            pool = Pool(torch.cat([pool.vectors, self.earlier.vectors]), *columns)
        loss = step_loss(heads, vectors[: len(mains)], pool, told)
        loss.backward()
        self.earlier = Pool(pool.vectors[:REMEMBERED].detach(), *(c[:REMEMBERED] for c in pool[1:]))
        return loss.item()
