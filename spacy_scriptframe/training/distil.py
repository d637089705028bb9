"""Label text with a teacher, for a student to learn from."""

from collections.abc import Iterable, Iterator

from spacy.language import Language

from ..corpora.labels import with_human_frames
from ..loading import tagger_of
from ..records import Record, to_record

# Between these scores the teacher is unsure, and the student may find the frame or not.
DOUBTFUL, SURE = 0.25, 0.6


def label(teacher: Language, records: Iterable[Record]) -> Iterator[Record]:
    """Yield fully labelled records. Frames that a record already has stand."""
    tagger_of(teacher).threshold = DOUBTFUL
    for doc, given in teacher.pipe(((r["text"], r) for r in records), as_tuples=True):
        record = to_record(doc)
        for frame in record["frames"]:
            if frame["score"] < SURE:
                frame["optional"] = True
        yield with_human_frames({**given, **record}, given.get("frames", []))
