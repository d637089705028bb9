"""The ONNX back end: the files of an exported network, run without torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import onnxruntime
import safetensors.numpy
import srsly
from thinc.api import Model
from tokenizers import Tokenizer

from ..errors import InputError
from .embeddings import Embeddings

TOKENIZER, EMBEDDINGS = "tokenizer.json", "embeddings.safetensors"
# Only for the way back into torch: the settings, and the weights that no graph names.
TORCH_CONFIG, TORCH_WEIGHTS = "torch_config.json", "torch_weights.safetensors"
TORCH_FILES = (TORCH_CONFIG, TORCH_WEIGHTS)
ENCODER_FILES = (TOKENIZER, EMBEDDINGS, *TORCH_FILES)
# On a CPU this fused operator takes several times as long as the two that it replaces.
SLOWER_FUSIONS = ["SkipLayerNormFusion"]


class Graphs:
    """The files of an exported network, and the sessions that run them."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self._files = {name: data for name, data in files.items() if name != EMBEDDINGS}
        if EMBEDDINGS in files:
            self.embeddings = Embeddings(**safetensors.numpy.load(files[EMBEDDINGS]))
            self.tokenizer = Tokenizer.from_buffer(files[TOKENIZER])
            self.tokenizer.encode_special_tokens = True
        # A session with no threads of its own is safe to fork, and runs in the thread that calls.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._sessions = {
            name: onnxruntime.InferenceSession(
                data, options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER_FUSIONS
            )
            for name, data in files.items()
            if name.endswith(".onnx")
        }
        self._inputs = {n: [i.name for i in s.get_inputs()] for n, s in self._sessions.items()}
        self.cache: dict[str, Any] = {}
        """For results that are worth keeping. It is not saved."""

    @property
    def files(self) -> dict[str, bytes]:
        if not hasattr(self, "embeddings"):
            return self._files
        return {**self._files, EMBEDDINGS: safetensors.numpy.save(self.embeddings._asdict())}

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, bytes]]]:
        return type(self), (self.files,)

    def run(self, graph: str, *inputs: Any) -> list[Any]:
        return self._sessions[graph].run(None, dict(zip(self._inputs[graph], inputs, strict=True)))


class OnnxModel(Model):
    """A Thinc model over Graphs, saved as a folder of their files."""

    def __init__(self, name: str, forward: Callable, files: tuple[str, ...], **attrs: Any) -> None:
        super().__init__(name, forward, attrs={"files": files, **attrs})

    @property
    def graphs(self) -> Graphs:
        if "graphs" not in self.attrs:
            raise ValueError("An ONNX network has no weights until `scriptframe export` fills it.")
        return self.attrs["graphs"]

    def from_files(self, files: dict[str, bytes]) -> Self:
        self.attrs["graphs"] = Graphs(files)
        return self

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self.graphs.files)

    def from_bytes(self, bytes_data: bytes) -> Self:
        return self.from_files(srsly.msgpack_loads(bytes_data))

    def to_disk(self, path: Path | str) -> None:
        Path(path).mkdir(exist_ok=True)
        for name, data in self.graphs.files.items():
            (Path(path) / name).write_bytes(data)

    def from_disk(self, path: Path | str) -> Self:
        files = {name: (Path(path) / name).read_bytes() for name in self.attrs["files"]}
        try:
            return self.from_files(files)
        # Neither ONNX Runtime nor tokenizers has a narrower class for its errors.
        except Exception as error:
            raise InputError(f"{path}: damaged or unreadable: {error}") from error
