"""The torch back end: an encoder and the heads, as a Thinc model."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from thinc.api import Model, set_dropout_rate
from torch import Tensor

from ..runtime.shim import ONE_AT_A_TIME, ModuleShim, module_of, shim_of
from ..runtime.tok2vec import read_with_tok2vec
from ..text.segments import Segment
from .batch import Anchors, Batch, Scores
from .gold import Gold
from .loss import frame_loss
from .network import FrameHeads

# Words, with padding, that go through the network at one time when it predicts.
WORDS_PER_PASS = 1024
WORDS_PER_GPU_PASS = 16384


def build_model(tok2vec: Model, width: int, depth: int) -> Model:
    """Make the network. It is initialized with a Batch as `X` and the tag table as `Y`."""
    return Model(
        "frame_network",
        _forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[ModuleShim(FrameHeads)],
        attrs={"width": width, "depth": depth, "learn": _learn},
    )


def heads_of(model: Model) -> FrameHeads:
    return module_of(model)


def _init(model: Model, X: Batch, Y: list[list[int]]) -> None:
    tok2vec = model.layers[0]
    tok2vec.initialize(X=X if tok2vec.attrs.get("reads_segments") else X.docs)
    # A listener only learns its width from its source, which spaCy initializes first.
    width = next(node.get_dim("nO") for node in tok2vec.walk() if node.has_dim("nO"))
    shim_of(model).build(
        inputs=width, tag_table=Y, width=model.attrs["width"], depth=model.attrs["depth"]
    )


def _encoder(model: Model, batch: Batch, is_train: bool) -> tuple[Callable, Callable]:
    """Give a function from segments to word vectors (S, W, D), and one that ends the update."""
    tok2vec = model.layers[0]
    if tok2vec.attrs.get("reads_segments"):
        return lambda segments: tok2vec(segments, is_train)[0], lambda: None
    return read_with_tok2vec(tok2vec, batch.docs, heads_of(model).frame.weight.device, is_train)


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[list[Scores], Callable]:
    heads, scores = heads_of(model), {}
    budget = WORDS_PER_GPU_PASS if heads.frame.weight.is_cuda else WORDS_PER_PASS
    with ONE_AT_A_TIME, torch.no_grad():
        heads.eval()
        encode, _ = _encoder(model, batch, is_train=False)
        for indices in _passes(batch.segments, budget):
            segments = [batch.segments[i] for i in indices]
            frames, states = heads.read(encode(segments))
            probabilities = frames.softmax(-1).cpu().numpy()
            anchors = [batch.choose(*pair) for pair in zip(segments, probabilities, strict=True)]
            targets, tags = (t.cpu().numpy() for t in _tag(heads, states, segments, anchors))
            kept, end = states.cpu().numpy() if batch.keep_states else None, 0
            for row, (i, chosen) in enumerate(zip(indices, anchors, strict=True)):
                start, end, words = end, end + len(chosen.words), len(segments[row].words)
                own = None if kept is None else kept[row, :words]
                scores[i] = Scores(chosen, targets[start:end, :words], tags[start:end, :words], own)
    return [scores[i] for i in range(len(scores))], lambda _: None


def _learn(model: Model, batch: Batch, golds: list[Gold], dropout: float) -> float:
    """Add one batch to the gradients, and give its loss."""
    heads = heads_of(model).train()
    heads.dropout.p = dropout
    set_dropout_rate(model, dropout)
    encode, backprop = _encoder(model, batch, is_train=True)
    frames, states = heads.read(encode(batch.segments))
    targets, tags = _tag(heads, states, batch.segments, [gold.anchors for gold in golds])
    loss = frame_loss(frames, targets, tags, golds)
    loss.backward()
    backprop()
    return loss.item()


def _tag(
    heads: FrameHeads, states: Tensor, segments: list[Segment], anchors: list[Anchors]
) -> tuple[Tensor, Tensor]:
    owners = np.repeat(np.arange(len(segments)), [len(chosen.words) for chosen in anchors])
    if not len(owners):
        return states.new_zeros(0, 0), states.new_zeros(0, 0, 0)
    lengths = np.array([len(segment.words) for segment in segments])[owners]
    words, frames, _ = map(np.concatenate, zip(*anchors, strict=True))
    columns = torch.from_numpy(np.stack([owners, words, frames, lengths])).to(states.device)
    return heads.tag(states, *columns)


def _passes(segments: list[Segment], budget: int) -> Iterator[list[int]]:
    """Group segments of like length, to waste little on padding."""
    order = sorted(range(len(segments)), key=lambda i: -len(segments[i].words))
    start = 0
    while start < len(order):
        end = start + budget // len(segments[order[start]].words)
        yield order[start:end]
        start = end
