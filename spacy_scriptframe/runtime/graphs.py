"""Trace the torch network into two int8 ONNX graphs, and read weights back out of them."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx.numpy_helper import to_array
from onnxruntime.quantization import quantize_dynamic
from onnxscript.optimizer import optimize
from torch import Tensor, nn

from ..frames.network import FrameHeads

# The first to have attention as one operator.
OPSET = 23
ANY = torch.export.Dim.DYNAMIC


class Reader(nn.Module):
    """Piece embeddings (P, D) and pooling (W, P) to frame probabilities (W, F) and states."""

    def __init__(self, encoder: nn.Module, heads: FrameHeads) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads

    def forward(self, pieces: Tensor, pooling: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.encoder(inputs_embeds=pieces[None]).last_hidden_state
        frames, states = self.heads.read(pooling @ vectors)
        return frames[0].softmax(-1), states[0]


class Tagger(nn.Module):
    """`FrameHeads.tag` for the anchors of one segment."""

    def __init__(self, heads: FrameHeads) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, states: Tensor, anchors: Tensor, frames: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads.tag(states[None], torch.zeros_like(anchors), anchors, frames)


def trace_reader(reader: Reader, width: int) -> bytes:
    """Give the int8 graph. Each encoder matrix in it bears the name that it has in torch."""
    graph = _trace(reader, (torch.randn(9, width), torch.rand(5, 9)), ({0: ANY}, {0: ANY, 1: ANY}))
    # The exporter transposes the matrices and renames them, so they are known by their values.
    names = {
        weight.numpy().T.tobytes(): name
        for name, weight in reader.state_dict().items()
        if name.startswith("encoder.") and weight.ndim == 2 and "embeddings" not in name
    }
    renamed = {}
    for tensor in graph.graph.initializer:
        if name := names.get(to_array(tensor).tobytes()):
            renamed[tensor.name], tensor.name = name, name
    for node in graph.graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    return _quantize(graph, "MatMul")


def trace_tagger(heads: FrameHeads) -> bytes:
    """Give the role decoder's graph, with its LSTMs in int8."""
    anchors, frames = torch.arange(3), torch.ones(3, dtype=torch.long)
    inputs = (torch.randn(9, heads.states.out_features), anchors, frames)
    return _quantize(_trace(Tagger(heads), inputs, ({0: ANY},) * 3), "LSTM")


def matrices_in(graph: bytes) -> dict[str, NDArray]:
    """Give the named matrices of `trace_reader`'s graph, in float32 and in torch's layout."""
    arrays = {t.name: to_array(t) for t in onnx.load_from_string(graph).graph.initializer}
    return {
        name: np.ascontiguousarray((array * arrays[f"{name}_scale"]).T)
        for key, array in arrays.items()
        if (name := key.removesuffix("_quantized")) != key and name.startswith("encoder.")
    }


def _quantize(graph: onnx.ModelProto, operator: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder, _quietly():
        path = Path(folder) / "int8.onnx"
        # Without VNNI, ONNX Runtime adds pairs of products in 16 bits. Seven-bit weights fit.
        quantize_dynamic(graph, path, [operator], per_channel=True, reduce_range=True)
        return path.read_bytes()


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantizer warn of things that do not apply here, such as torchvision."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


def _trace(module: nn.Module, inputs: tuple, shapes: tuple) -> onnx.ModelProto:
    with _quietly():
        program = torch.onnx.export(
            module.eval(), inputs, dynamic_shapes=shapes, opset_version=OPSET, verbose=False
        )
        assert program is not None
        # Only constants are quantized, so the reordering of an LSTM's gates must be folded in.
        optimize(program.model, input_size_limit=2**24, output_size_limit=2**24)
    graph = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the machine that exported.
    inner = graph.graph
    parts: list[Any] = [graph, inner, *inner.node, *inner.input, *inner.output, *inner.initializer]
    for part in parts:
        part.ClearField("metadata_props")
    # It also takes the length of an LSTM's output for fixed.
    graph.graph.ClearField("value_info")
    for output in graph.graph.output:
        output.type.tensor_type.ClearField("shape")
    return graph
