"""The ONNX back end: an exported network, run without torch."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnxruntime
import safetensors.numpy
import srsly
from thinc.api import Model
from tokenizers import Tokenizer

from ..errors import InputError
from ..frames.batch import Batch, Scores
from ..text.segments import Segment
from .embeddings import Embeddings
from .pieces import cut
from .threads import default_threads

READ, TAG = "read.onnx", "tag.onnx"
TOKENIZER, EMBEDDINGS = "tokenizer.json", "embeddings.safetensors"
# Only for the way back into torch: the settings, and the weights that READ does not name.
TORCH_CONFIG, TORCH_WEIGHTS = "torch_config.json", "torch_weights.safetensors"
FILES = (READ, TAG, TOKENIZER, EMBEDDINGS, TORCH_CONFIG, TORCH_WEIGHTS)
# On a CPU this fused operator takes several times as long as the two that it replaces.
SLOWER_FUSIONS = ["SkipLayerNormFusion"]


class Graphs:
    """The files of an exported network, and the sessions that run them."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self._files = {name: data for name, data in files.items() if name != EMBEDDINGS}
        self.embeddings = Embeddings(**safetensors.numpy.load(files[EMBEDDINGS]))
        self.tokenizer = Tokenizer.from_buffer(files[TOKENIZER])
        self.tokenizer.encode_special_tokens = True
        # A session with no threads of its own is safe to fork, and runs in the thread that calls.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._read, self._tag = (
            onnxruntime.InferenceSession(
                files[name], options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER_FUSIONS
            )
            for name in (READ, TAG)
        )

    @property
    def files(self) -> dict[str, bytes]:
        return {**self._files, EMBEDDINGS: safetensors.numpy.save(self.embeddings._asdict())}

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, bytes]]]:
        return type(self), (self.files,)

    def run(self, batch: Batch, segment: Segment) -> Scores:
        """Score one segment. Int8 takes one scale for a whole run, so segments never share one."""
        ids, pooling = cut(self.tokenizer, segment)
        pieces = self.embeddings.look_up(ids)
        frames, states = self._read.run(None, {"pieces": pieces, "pooling": pooling})
        anchors = batch.choose(segment, frames)
        if not len(anchors.words):
            return Scores(anchors, np.empty((0, 0)), np.empty((0, 0, 0)))
        feed = {"states": states, "anchors": anchors.words, "frames": anchors.frames}
        return Scores(anchors, *self._tag.run(None, feed))


class OnnxModel(Model):
    """A Thinc model over Graphs, saved as a folder of their files."""

    def __init__(self, threads: int | None) -> None:
        super().__init__("onnx_frame_network", _forward, attrs={"threads": threads})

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
        files = {name: (Path(path) / name).read_bytes() for name in FILES}
        try:
            return self.from_files(files)
        # Neither ONNX Runtime nor tokenizers has a narrower class for its errors.
        except Exception as error:
            raise InputError(f"{path}: damaged or unreadable: {error}") from error


def _forward(model: Any, batch: Batch, is_train: bool) -> tuple[Iterator[Scores], Callable]:
    threads = min(len(batch.segments), model.attrs["threads"] or default_threads())
    run = partial(model.graphs.run, batch)
    scores = _in_threads(run, batch.segments, threads) if threads > 1 else map(run, batch.segments)
    return scores, lambda _: None


def _in_threads(
    run: Callable[[Segment], Scores], segments: list[Segment], threads: int
) -> Iterator[Scores]:
    """Yield scores in order while later ones are computed. No thread outlives the batch."""
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(run, segments)
