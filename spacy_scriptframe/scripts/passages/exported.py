"""The ONNX back end of the passage network."""

from collections.abc import Callable
from itertools import chain

from spacy.util import minibatch

from ...runtime.sessions import TORCH_FILES, OnnxModel
from ...runtime.threads import in_threads
from .decoding import Verdicts
from .plays import Window

PASSAGES = "passages.onnx"
# One window is too little work to hand to a thread.
WINDOWS_PER_TASK = 8


def build_model(threads: int | None) -> OnnxModel:
    files = (PASSAGES, *TORCH_FILES)
    return OnnxModel("onnx_passage_network", _forward, files, threads=threads, finds_passages=True)


def _forward(
    model: OnnxModel, windows: list[Window], is_train: bool
) -> tuple[list[Verdicts], Callable]:
    graphs = model.graphs

    def run(some: list[Window]) -> list[Verdicts]:
        return [Verdicts(*graphs.run(PASSAGES, *window)) for window in some]

    tasks = list(minibatch(windows, WINDOWS_PER_TASK))
    # All at once: these runs are so short that decoding meanwhile would keep the threads waiting.
    return list(chain(*in_threads(run, tasks, model.attrs["threads"]))), lambda _: None
