"""Cut a Doc into what the network reads at one time: a sentence, or a window on a long one."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc

from .sentences import set_sentences
from .words import plain

MAX_WORDS = 80
WINDOW = 64
# A window only finds targets that have this many words of context on a side that was cut.
MARGIN = 14
CLOSING = frozenset(",.;:!?)]")


class Segment(NamedTuple):
    """Words in their plain form, without white space and emoji."""

    doc: int
    """The Doc's index in its batch."""
    tokens: list[int]
    """Each word's index in the Doc."""
    words: list[str]
    gaps: list[bool]
    """Whether a space stands before each word."""
    owned: slice
    """The words on which this segment, and no other, looks for frames."""


def segment(docs: list[Doc]) -> list[Segment]:
    """Cut Docs into segments, and set their sentences where they have none."""
    segments = []
    for index, doc in enumerate(docs):
        set_sentences(doc)
        for tokens, words, gaps in _sentences(doc):
            for window, owned in _windows(len(words)):
                segments.append(Segment(index, tokens[window], words[window], gaps[window], owned))
    return segments


def _sentences(doc: Doc) -> Iterator[tuple[list[int], list[str], list[bool]]]:
    strings = doc.vocab.strings
    tokens: list[int] = []
    words: list[str] = []
    gaps: list[bool] = []
    gap = False
    for i, (orth, space, start) in enumerate(
        doc.to_array(["ORTH", "SPACY", "SENT_START"]).tolist()
    ):
        if start == 1 and words:
            yield tokens, words, gaps
            tokens, words, gaps = [], [], []
        if word := plain(strings[orth]):
            tokens.append(i)
            words.append(word)
            gaps.append(gap and word not in CLOSING)
        gap = bool(space) or not word
    if words:
        yield tokens, words, gaps


def _windows(length: int) -> Iterator[tuple[slice, slice]]:
    if length <= MAX_WORDS:
        yield slice(0, length), slice(0, length)
        return
    done = 0
    while done < length:
        start = max(0, min(done - MARGIN, length - WINDOW))
        end = start + WINDOW
        upto = length if end == length else end - MARGIN
        yield slice(start, end), slice(done - start, upto - start)
        done = upto
