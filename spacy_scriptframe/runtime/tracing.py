"""The graphs that each kind of network is exported as."""

import torch
from torch import Tensor, nn

from ..frames.exported import READ, TAG
from ..frames.network import FrameHeads
from ..scripts.passages.exported import PASSAGES
from ..scripts.passages.network import PassageHeads
from ..scripts.steps.exported import ENCODE, HEADS
from ..scripts.steps.model import OneQuestion
from ..scripts.steps.network import StepHeads
from .graphs import quantize, quantize_by_row, trace


class Whole(nn.Module):
    """A network's torch weights, under the names by which an export stores them."""

    def __init__(self, heads: nn.Module, encoder: nn.Module | None) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads

    def vectors(self, pieces: Tensor) -> Tensor:
        assert self.encoder
        return self.encoder(inputs_embeds=pieces).last_hidden_state


class Reader(Whole):
    """Piece embeddings (P, D) and pooling (W, P) to frame probabilities (W, F) and states."""

    heads: FrameHeads

    def forward(self, pieces: Tensor, pooling: Tensor) -> tuple[Tensor, Tensor]:
        frames, states = self.heads.read(pooling @ self.vectors(pieces[None]))
        return frames[0].softmax(-1), states[0]


class Tagger(Whole):
    """`FrameHeads.tag` for the anchors of one segment."""

    heads: FrameHeads

    def forward(self, states: Tensor, anchors: Tensor, frames: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads.tag(states[None], torch.zeros_like(anchors), anchors, frames)


class Encoder(Whole):
    """The piece embeddings of texts of one length (N, P, D) to their vectors (N, 2D)."""

    heads: StepHeads

    def forward(self, pieces: Tensor) -> Tensor:
        return self.heads.pool(self.vectors(pieces), torch.ones_like(pieces[..., 0]).bool())


class OneWindow(Whole):
    def forward(self, states: Tensor, marks: Tensor, places: Tensor, ties: Tensor) -> list[Tensor]:
        return [out[0] for out in self.heads(states[None], marks[None], places[None], ties[None])]


def frame_graphs(heads: FrameHeads, encoder: nn.Module) -> dict[str, bytes]:
    pieces, states = (
        torch.randn(9, heads.frame.in_features),
        torch.randn(9, heads.states.out_features),
    )
    read = trace(Reader(heads, encoder), (pieces, torch.rand(5, 9)), ((0,), (0, 1)))
    anchors, frames = torch.arange(3), torch.ones(3, dtype=torch.long)
    tag = trace(Tagger(heads, None), (states, anchors, frames), ((0,),) * 3)
    return {READ: quantize(read, "MatMul"), TAG: quantize(tag, "LSTM")}


def step_graphs(heads: StepHeads, encoder: nn.Module) -> dict[str, bytes]:
    width = heads.content.in_features
    encode = trace(Encoder(heads, encoder), (torch.randn(3, 9, width),), ((0, 1),))
    graphs = {ENCODE: quantize_by_row(encode)}
    for head in HEADS:
        graph = trace(
            OneQuestion(heads, head),
            (torch.randn(2 * width), torch.randn(5, 2 * width)),
            ((), (0,)),
        )
        graphs[f"{head}.onnx"] = graph.SerializeToString()
    return graphs


def passage_graphs(heads: PassageHeads, encoder: None) -> dict[str, bytes]:
    states = torch.randn(9, heads.inputs)
    numbers = (torch.zeros(shape, dtype=torch.long) for shape in ((2, 9), (3, 5), (2, 5, 5)))
    graph = trace(OneWindow(heads, None), (states, *numbers), ((0,), (1,), (1,), (1, 2)))
    return {PASSAGES: quantize(graph, "MatMul", "LSTM")}
