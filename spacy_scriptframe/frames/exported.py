"""The ONNX back end of the frame tagger."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ..runtime.pieces import cut
from ..runtime.sessions import ENCODER_FILES, Graphs, OnnxModel
from ..runtime.threads import in_threads
from ..text.segments import Segment
from .batch import Batch, Scores

READ, TAG = "read.onnx", "tag.onnx"


def build_model(threads: int | None) -> OnnxModel:
    return OnnxModel("onnx_frame_network", _forward, (READ, TAG, *ENCODER_FILES), threads=threads)


def _forward(model: Any, batch: Batch, is_train: bool) -> tuple[Iterator[Scores], Callable]:
    run = partial(_score, model.graphs, batch)
    return in_threads(run, batch.segments, model.attrs["threads"]), lambda _: None


def _score(graphs: Graphs, batch: Batch, segment: Segment) -> Scores:
    """Score one segment. Int8 takes one scale for a whole run, so segments never share one."""
    ids, pooling = cut(graphs.tokenizer, segment)
    frames, states = graphs.run(READ, graphs.embeddings.look_up(ids), pooling)
    anchors, kept = batch.choose(segment, frames), states if batch.keep_states else None
    if not len(anchors.words):
        return Scores(anchors, np.empty((0, 0)), np.empty((0, 0, 0)), kept)
    targets, tags = graphs.run(TAG, states, anchors.words, anchors.frames)
    return Scores(anchors, targets, tags, kept)
