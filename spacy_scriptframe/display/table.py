"""Frames as a table for a terminal: each sentence, then a row for each of its frames."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from spacy.tokens import Doc

from ..annotations import Frame, get_frames

BIDI_CONTROLS = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
# Control codes in a user's text would be commands to the terminal.
ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x20), *range(0x7F, 0xA0), *BIDI_CONTROLS)}


def table(doc: Doc, title: str) -> Iterator[str]:
    """Yield the lines that show one Doc."""
    frames = get_frames(doc)
    yield f"# {printable(title)}" + ("" if frames else ": no frames")
    # `Span.sent` walks the sentence each time, which in a transcript is the whole text.
    sentences = list(doc.sents) if frames else []
    starts = [sentence.start for sentence in sentences]
    for number, found in groupby(frames, lambda f: bisect_right(starts, f.target[0].start)):
        rows = list(map(_row, found))
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        yield printable(sentences[number - 1].text)
        for row in rows:
            cells = (cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=True))
            yield f"  {'  '.join(cells)}".rstrip()
        yield ""


def printable(text: str) -> str:
    """Put a text on one line, with its control codes spelt out."""
    return " ".join(text.split()).translate(ESCAPES)


def _row(frame: Frame) -> list[str]:
    roles = " | ".join(f"{role.name}: {role.span.text}" for role in frame.roles)
    return [printable(cell) for cell in (frame.name, frame.text, f"{frame.score:.2f}", roles)]


def _width(text: str) -> int:
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)
