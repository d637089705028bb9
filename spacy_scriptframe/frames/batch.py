"""What the component hands to either back end, and what it gets back.

Shapes: W words of one segment, A anchors, F frames, T tags of one frame.
"""

from collections.abc import Callable
from typing import NamedTuple

from numpy.typing import NDArray
from spacy.tokens import Doc

from ..text.segments import Segment


class Anchors(NamedTuple):
    """The words of a segment from which a target and its roles are tagged. Each array is (A,)."""

    words: NDArray
    frames: NDArray
    scores: NDArray


class Batch(NamedTuple):
    docs: list[Doc]
    segments: list[Segment]
    choose: Callable[[Segment, NDArray], Anchors]
    """Picks the anchors of a segment, given its frame probabilities (W, F)."""
    keep_states: bool = False


class Scores(NamedTuple):
    """The network's verdict on one segment."""

    anchors: Anchors
    targets: NDArray
    """(A, W): above zero where the word is part of the anchor's target."""
    tags: NDArray
    """(A, W, T): log-probabilities of O, then B and I for each role of the anchor's frame."""
    states: NDArray | None = None
    """(W, D): the word vectors, if the batch asks for them."""
