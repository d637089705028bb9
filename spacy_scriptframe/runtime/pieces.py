"""Word pieces, cut by the same code for torch and for ONNX."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ..errors import InputError
from ..text.segments import Segment

# What BERT and XLM-R can read, less their two special pieces.
MAX_PIECES = 510


class Pieces(NamedTuple):
    ids: NDArray
    """(P,)"""
    pooling: NDArray
    """(W, P): averages the vectors of the pieces that overlap each word."""


def cut(tokenizer: Tokenizer, segment: Segment) -> Pieces:
    """Cut a segment into pieces, with a tokenizer that neither pads nor truncates."""
    spelt = [" " + w if gap else w for w, gap in zip(segment.words, segment.gaps, strict=True)]
    spelt[0] = segment.words[0]
    ends = np.cumsum(list(map(len, spelt)))[:, None]
    starts = ends - np.array(list(map(len, segment.words)))[:, None]
    encoding = tokenizer.encode("".join(spelt))
    ids, offsets = np.array(encoding.ids), np.array(encoding.offsets)
    overlap = (offsets[:, 0] < ends) & (offsets[:, 1] > starts)
    if len(ids) > MAX_PIECES + 2:
        # Read the first pieces of every word, not every piece of the first words.
        overlap &= overlap.cumsum(axis=1) <= MAX_PIECES // len(spelt)
        keep = overlap.any(axis=0)
        keep[[0, -1]] = True
        ids, overlap = ids[keep], overlap[:, keep]
    pooling = overlap.astype(np.float32)
    return Pieces(ids, pooling / np.maximum(pooling.sum(axis=1, keepdims=True), 1))


def whole_pieces(tokenizer: Tokenizer, text: str) -> NDArray:
    """Give the piece ids of one event."""
    ids = tokenizer.encode(text).ids
    check_length(len(ids), text)
    return np.array(ids)


def check_length(pieces: int, text: str) -> None:
    """Refuse an event that an encoder cannot read whole."""
    if pieces > MAX_PIECES + 2:
        raise InputError(
            f"the event {text[:40]!r}… is past the limit of {MAX_PIECES} word pieces; split it"
        )
