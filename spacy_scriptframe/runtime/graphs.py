"""Trace torch modules into ONNX graphs, quantise them, and read weights back out of them."""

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
from onnx.numpy_helper import from_array, to_array
from onnxruntime.quantization import quantize_dynamic
from onnxscript.optimizer import optimize
from torch import nn

# The first to have attention as one operator.
OPSET = 23
ANY = torch.export.Dim.DYNAMIC
# Values that share a scale in `quantize_by_row`.
BLOCK = 128


def trace(module: nn.Module, inputs: tuple, axes: tuple[tuple[int, ...], ...]) -> onnx.ModelProto:
    """Give a module's graph. `axes` are those of each input that may have any size.

    Each matrix of the module's `encoder` bears the name that it has in torch.
    """
    shapes = tuple(dict.fromkeys(free, ANY) for free in axes)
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
    inner.ClearField("value_info")
    for output in inner.output:
        output.type.tensor_type.ClearField("shape")
    _name_matrices(inner, module)
    return graph


def quantize(graph: onnx.ModelProto, *operators: str) -> bytes:
    """Put operators in int8. The input of each gets one scale for a whole run."""
    with tempfile.TemporaryDirectory() as folder, _quietly():
        path = Path(folder) / "int8.onnx"
        # Without VNNI, ONNX Runtime adds pairs of products in 16 bits. Seven-bit weights fit.
        quantize_dynamic(graph, path, list(operators), per_channel=True, reduce_range=True)
        return path.read_bytes()


def quantize_by_row(graph: onnx.ModelProto) -> bytes:
    """Put the encoder's matrices in int8, with inputs scaled row by row, so that texts can share
    a run without changing each other's results.
    """
    inner = graph.graph
    matrices = {t.name: t for t in inner.initializer if _is_matrix(t.name, len(t.dims))}
    for node in inner.node:
        if node.op_type == "MatMul" and (name := node.input[1]) in matrices:
            matrix = to_array(matrices[name]).T
            rows, columns = matrix.shape
            blocks = np.pad(matrix, ((0, 0), (0, -columns % BLOCK))).reshape(rows, -1, BLOCK)
            scales = np.abs(blocks).max(axis=2, keepdims=True).clip(min=1e-12) / 127
            codes = (np.round(blocks / scales) + 128).astype(np.uint8)
            inner.initializer.remove(matrices[name])
            inner.initializer.append(from_array(codes, f"{name}_blocks"))
            inner.initializer.append(from_array(scales[..., 0], f"{name}_scale"))
            inputs = [node.input[0], f"{name}_blocks", f"{name}_scale"]
            # Level 4 is that of int8 inputs.
            settings = {
                "K": columns,
                "N": rows,
                "bits": 8,
                "block_size": BLOCK,
                "accuracy_level": 4,
            }
            node.CopyFrom(
                onnx.helper.make_node(
                    "MatMulNBits", inputs, node.output, domain="com.microsoft", **settings
                )
            )
    graph.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return graph.SerializeToString()


def matrices_in(graph: bytes) -> dict[str, NDArray]:
    """Give the encoder's quantised matrices, in float32 and in torch's layout."""
    inner = onnx.load_from_string(graph).graph
    arrays, matrices = {t.name: to_array(t) for t in inner.initializer}, {}
    for key, array in arrays.items():
        name, _, kind = key.rpartition("_")
        if name.startswith("encoder.") and kind == "quantized":
            matrices[name] = np.ascontiguousarray((array * arrays[f"{name}_scale"]).T)
        elif kind == "blocks":
            node = next(node for node in inner.node if key in node.input)
            values = (array.astype(np.float32) - 128) * arrays[f"{name}_scale"][..., None]
            columns = onnx.helper.get_node_attr_value(node, "K")
            matrices[name] = values.reshape(len(array), -1)[:, :columns].copy()
    return matrices


def _is_matrix(name: str, axes: int) -> bool:
    return name.startswith("encoder.") and axes == 2 and "embeddings" not in name


def _name_matrices(graph: onnx.GraphProto, module: nn.Module) -> None:
    """The exporter transposes the matrices and renames them, so they are known by their values."""
    names = {
        weight.numpy().T.tobytes(): name
        for name, weight in module.state_dict().items()
        if _is_matrix(name, weight.ndim)
    }
    renamed = {}
    for tensor in graph.initializer:
        if name := names.get(to_array(tensor).tobytes()):
            renamed[tensor.name], tensor.name = name, name
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantizer warn of things that do not apply here, such as torchvision."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
