"""The ONNX back end of the step network."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.util import minibatch

from ...runtime.pieces import whole_pieces
from ...runtime.sessions import ENCODER_FILES, OnnxModel
from ...runtime.threads import in_threads
from ..task import Plan, Question, Thresholds
from .decoding import answer

ENCODE = "encode.onnx"
HEADS = ("select", "same", "order")
PIECES_PER_RUN = 256
# Texts whose vectors are kept between calls, at 3 KB each. A larger pool is kept whole.
CACHED = 20_000


class OnnxNetwork:
    def __init__(self, model: OnnxModel) -> None:
        self.graphs, self.threads = model.graphs, model.attrs["threads"]

    def encode(self, texts: Sequence[str]) -> NDArray:
        graphs, known = self.graphs, self.graphs.cache
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            if len(known) + len(new) > max(CACHED, 2 * len(texts)):
                # A new dict, because another thread may be reading the old one.
                kept = [*list(known)[-CACHED // 2 :], *texts]
                known = graphs.cache = {text: known[text] for text in kept if text in known}
            by_length = defaultdict(list)
            for text in new:
                ids = whole_pieces(graphs.tokenizer, text)
                by_length[len(ids)].append((text, ids))
            runs = [
                run
                for length, alike in by_length.items()
                for run in minibatch(alike, max(1, PIECES_PER_RUN // length))
            ]
            for vectors in in_threads(self._encode_alike, runs, self.threads):
                known.update(vectors)
        return np.array([known[text] for text in texts])

    def run(self, head: str, main: NDArray, vectors: NDArray) -> list[NDArray]:
        return self.graphs.run(f"{head}.onnx", main, vectors)

    def _encode_alike(self, run: list[tuple[str, NDArray]]) -> dict[str, NDArray]:
        """Each piece has its own int8 scale, so a text's vector owes nothing to its neighbours."""
        texts, ids = zip(*run, strict=True)
        pieces = self.graphs.embeddings.look_up(np.concatenate(ids))
        [vectors] = self.graphs.run(ENCODE, pieces.reshape(len(run), len(ids[0]), -1))
        return dict(zip(texts, vectors, strict=True))


def build_model(threads: int | None) -> OnnxModel:
    files = (ENCODE, *(f"{head}.onnx" for head in HEADS), *ENCODER_FILES)
    return OnnxModel("onnx_step_network", _forward, files, threads=threads, network=OnnxNetwork)


def _forward(
    model: OnnxModel, X: tuple[list[Question], Thresholds], is_train: bool
) -> tuple[list[Plan], Callable]:
    questions, thresholds = X
    return [answer(OnnxNetwork(model), q, thresholds) for q in questions], lambda _: None
