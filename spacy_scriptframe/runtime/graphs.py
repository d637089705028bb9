"""Trace torch modules into ONNX graphs, quantise them, and read weights back out of them."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx.helper import make_node, make_opsetid
from onnx.numpy_helper import from_array, to_array
from onnxruntime.quantization import quantize_dynamic
from onnxscript.optimizer import optimize
from torch import nn

# The first to have attention as one operator.
OPSET = 23
ANY = torch.export.Dim.DYNAMIC
ORT = "com.microsoft"
# Without VNNI, ONNX Runtime adds pairs of products in 16 bits. Weights up to this size fit.
SEVEN_BITS = 63


def trace(module: nn.Module, inputs: tuple, axes: tuple[tuple[int, ...], ...]) -> onnx.ModelProto:
    """Give a module's graph. `axes` are those of each input that may have any size.

    Each matrix of the module's `encoder` bears the name that it has in torch.
    """
    shapes = tuple(dict.fromkeys(free, ANY) for free in axes)
    # The exporter swaps in an LSTM of any length, which a cached one of fixed length would hide.
    torch.ops.aten.lstm.input._dispatch_cache.clear()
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
        quantize_dynamic(graph, path, list(operators), per_channel=True, reduce_range=True)
        return path.read_bytes()


def quantize_by_row(graph: onnx.ModelProto) -> bytes:
    """Put the encoder's matrices in int8, with inputs scaled row by row, so that texts can share
    a run without changing each other's results.
    """
    inner = graph.graph
    matrices = {t.name: t for t in inner.initializer if _is_matrix(t.name, len(t.dims))}
    constants: dict[str, Any] = {
        "last_axis": [-1],
        "127": np.float32(127),
        "1": np.float32(1),
        "128": np.uint8(128),
    }
    nodes: dict[str, onnx.NodeProto] = {}

    def add(operator: str, inputs: list[str], output: str, domain: str | None = None) -> str:
        nodes.setdefault(output, make_node(operator, inputs, [output], domain=domain))
        return output

    for node in map(deepcopy, inner.node):
        if node.op_type != "MatMul" or node.input[1] not in matrices:
            nodes[node.output[0]] = node
            continue
        (x, name), [y] = node.input, node.output
        matrix = to_array(matrices[name])
        inner.initializer.remove(matrices[name])
        scale = constants[f"{name}_scale"] = np.abs(matrix).max(axis=0).clip(min=1e-12) / SEVEN_BITS
        constants[f"{name}_quantized"] = np.round(matrix / scale).astype(np.int8)
        largest = add("ReduceMax", [add("Abs", [x], f"{x}_abs"), "last_axis"], f"{x}_max")
        step = add("Div", [largest, "127"], f"{x}_step")
        codes = add("QuantizeLinear", [add("Div", [x, step], f"{x}_steps"), "1", "128"], f"{x}_int")
        inputs = [codes, f"{name}_quantized", "1", f"{name}_scale", "128"]
        add("Mul", [add("MatMulIntegerToFloat", inputs, f"{y}_steps", ORT), step], y)
    inner.ClearField("node")
    inner.node.extend(nodes.values())
    inner.initializer.extend(from_array(np.array(value), name) for name, value in constants.items())
    graph.opset_import.append(make_opsetid(ORT, 1))
    return graph.SerializeToString()


def matrices_in(graph: bytes) -> dict[str, NDArray]:
    """Give the encoder's quantised matrices, in float32 and in torch's layout."""
    arrays = {t.name: to_array(t) for t in onnx.load_from_string(graph).graph.initializer}
    return {
        name: np.ascontiguousarray((array * arrays[f"{name}_scale"]).T)
        for key, array in arrays.items()
        if (name := key.removesuffix("_quantized")) != key and name.startswith("encoder.")
    }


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
