"""What an Example's labels ask of the network, for one segment."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.training import Example

from .. import annotations
from ..annotations import Frame
from ..errors import InputError
from ..ontology import Ontology
from ..text.extents import Extents
from ..text.segments import Segment
from .batch import Anchors


class Gold(NamedTuple):
    """Shapes: W words, F frames, A anchors. Every word of every target is an anchor."""

    allowed: NDArray
    """(W, F): the frames, "no frame" among them, that cost each word nothing."""
    weights: NDArray
    """(W,): how much each word's frame counts."""
    anchors: Anchors
    """Their scores say how much each counts, and add up to one for a frame."""
    targets: NDArray
    """(A, W): 1 on the words of the anchor's target."""
    tags: NDArray
    """(A, W)"""


def gold_for(
    example: Example, segments: Iterable[Segment], ontology: Ontology, partial_weight: float
) -> Iterator[Gold]:
    """Yield the labels of each segment of one Example, matched to its words by offsets."""
    reference, predicted = example.reference, example.predicted
    if reference[:].end_char != predicted[:].end_char:
        raise InputError("An example's two Docs differ in text. Turn off gold_preproc.")
    frames = annotations.get_frames(reference)
    positions = [frame.target[0].start_char for frame in frames]
    partial = annotations.get_partial(reference)
    unlabelled_weight = annotations.has_frames(reference) * (partial_weight if partial else 1.0)
    offsets = predicted.to_array(["IDX", "LENGTH"]).astype(np.int64)
    for segment in segments:
        starts, lengths = offsets[segment.tokens].T
        words = Extents(starts.tolist(), (starts + lengths).tolist())
        here = frames[bisect_left(positions, starts[0]) : bisect_left(positions, words.ends[-1])]
        allowed = np.zeros((len(starts), len(ontology.names)), dtype=bool)
        allowed[:, 0] = True
        if partial:
            # An unlabelled word that is a target elsewhere evokes one of the frames it has there.
            # The words of a longer unit may have met by chance, so they may also evoke none.
            for frame, unit in ontology.find_units(segment.words):
                allowed[unit, frame] = True
                allowed[unit, 0] &= len(unit) > 1
        yield _label(here, words, ontology, allowed, unlabelled_weight)


def _label(
    frames: Iterable[Frame], words: Extents, ontology: Ontology, allowed: NDArray, weight: float
) -> Gold:
    labelled = np.zeros_like(allowed)
    anchors, ids, shares, targets, tags = [], [], [], [], []
    for frame in frames:
        index = _index(ontology.names, frame.name, "frame")
        target = sorted(
            {word for part in frame.target for word in words.under(part.start_char, part.end_char)}
        )
        # Not `also`: those are let pass in scoring, but the best name is the one to learn.
        labelled[target, index] = True
        labelled[target, 0] |= frame.optional
        in_target = np.zeros(len(allowed), dtype=np.float32)
        in_target[target] = 1
        row = np.zeros(len(allowed), dtype=np.int64)
        # Tags cannot nest: of two roles that overlap, the shorter is learnt.
        for role in sorted(frame.roles, key=lambda role: len(role.span)):
            slot = _index(ontology.roles[index], role.name, f"role of {frame.name}")
            span = words.under(role.span.start_char, role.span.end_char)
            if span and not row[span.start : span.stop].any():
                row[span.start : span.stop] = 2 * slot + 2
                row[span.start] -= 1
        for word in target:
            anchors.append(word)
            ids.append(index)
            shares.append(1 / len(target))
            targets.append(in_target)
            tags.append(row)
    known = labelled.any(axis=1)
    allowed[known] = labelled[known]
    shape = (len(anchors), len(allowed))
    return Gold(
        allowed,
        np.where(known, 1, weight).astype(np.float32),
        Anchors(np.array(anchors, np.int64), np.array(ids, np.int64), np.array(shares, np.float32)),
        np.array(targets, np.float32).reshape(shape),
        np.array(tags, np.int64).reshape(shape),
    )


def _index(names: list[str], name: str, what: str) -> int:
    if name not in names:
        raise InputError(f"{name} is not a {what} that the tagger was initialized with.")
    return names.index(name)
