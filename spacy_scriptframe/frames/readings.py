"""What the tagger made of each Doc of its latest batch, for a later component to build on.

It is kept beside the Docs and not on them, so that none of it is saved or sent between processes.
"""

import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from numpy.typing import NDArray
from spacy.tokens import Doc

from ..annotations import FRAMES, Frame
from ..text.segments import Segment

_latest = threading.local()


class Reading(NamedTuple):
    frames: Sequence[Frame]
    """In text order."""
    states: Sequence[tuple[Segment, NDArray]]
    """Each segment, with a vector for each of its words."""


def keep(tagger: object, readings: Iterable[tuple[Doc, Reading]]) -> None:
    """Replace this thread's readings. Holding a Doc keeps its id from being used again."""
    _latest.readings = {
        (id(tagger), id(doc)): (doc, doc.spans[FRAMES], _size(doc), reading)
        for doc, reading in readings
    }


def take(tagger: object, doc: Doc) -> Reading | None:
    """Give a Doc's reading, once, unless its frames or tokens have been changed since."""
    if kept := getattr(_latest, "readings", {}).pop((id(tagger), id(doc)), None):
        _, group, size, reading = kept
        if doc.spans.get(FRAMES) is group and _size(doc) == size:
            return reading
    return None


def _size(doc: Doc) -> tuple[int, int]:
    return len(doc), len(doc.spans[FRAMES])
