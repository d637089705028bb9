"""Results as tables for a terminal."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from spacy.tokens import Doc

from ..annotations import Frame, Script, get_frames, get_scripts, has_frames
from ..scripts.typical import TypicalScript

BIDI_CONTROLS = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
# Control codes in a user's text would be commands to the terminal.
ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x20), *range(0x7F, 0xA0), *BIDI_CONTROLS)}
# A longer cell does not widen its column.
MAX_WIDTH = 60


def table(doc: Doc, title: str) -> Iterator[str]:
    """Yield each sentence with a row for each of its frames, and then the Doc's scripts."""
    frames, scripts = get_frames(doc), get_scripts(doc)
    yield f"# {printable(title)}" + (": no frames" if has_frames(doc) and not frames else "")
    # `Span.sent` walks the sentence each time, which in a transcript is the whole text.
    sentences = list(doc.sents) if frames else []
    starts = [sentence.start for sentence in sentences]
    for number, found in groupby(frames, lambda f: bisect_right(starts, f.target[0].start)):
        yield printable(sentences[number - 1].text)
        yield from (f"  {line}" for line in aligned(map(_row, found)))
        yield ""
    for script in scripts:
        if frames:
            steps = ((s.frames[0].text if s.frames else s.text, s.happened) for s in script.steps)
            yield printable(f"{script.main_event}: {chain_of(steps)}")
        else:
            yield from script_table(script)
    if scripts:
        yield ""


def script_table(script: Script) -> Iterator[str]:
    """Yield a row for each step, with the steps that it must follow if that is not the last."""
    rows = []
    for j, step in enumerate(script.steps):
        earlier = [i for i, later in script.edges if later == j]
        numbers = ", ".join(str(i + 1) for i in earlier)
        after = f"after {numbers}" if earlier else "may come first"
        usual = earlier == list(range(j)[-1:])
        rows.append([f"{j + 1}.", step.text, f"{step.score:.2f}", "" if usual else after])
    return aligned(rows or [["(no steps)"]])


def typical_table(script: TypicalScript) -> Iterator[str]:
    """Yield a row for each step: how many tellings have it, and what came next how often."""
    yield printable(f"# {script.main_event}: {script.tellings:,} tellings")
    rows = [["", "step", "tellings", "next (step: times)"]]
    for i, step in enumerate(script.steps):
        moves = ", ".join(f"{j + 1}: {n}" for first, j, n in script.transitions if first == i)
        rows.append(
            [f"{i + 1}.", step.text, f"{step.count} ({step.count / script.tellings:.0%})", moves]
        )
    yield from aligned(rows if script.steps else [["(no steps)"]])


def chain_of(steps: Iterable[tuple[str, bool]]) -> str:
    return " → ".join(text if happened else f"[not: {text}]" for text, happened in steps)


def aligned(rows: Iterable[Sequence[str]], widths: Sequence[int] = ()) -> Iterator[str]:
    """Yield rows whose columns are as wide as given, or else as their widest cell."""
    cells = [list(map(printable, row)) for row in rows]
    widths = widths or [min(MAX_WIDTH, max(map(_width, c))) for c in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()


def printable(text: str) -> str:
    """Put a text on one line, with its control codes spelt out."""
    return " ".join(text.split()).translate(ESCAPES)


def _row(frame: Frame) -> list[str]:
    roles = " | ".join(f"{role.name}: {role.span.text}" for role in frame.roles)
    return [frame.name, frame.text, f"{frame.score:.2f}", roles]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)
