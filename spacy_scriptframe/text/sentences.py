"""Sentence starts: those of spaCy's Sentencizer, mended for tickers and typed text."""

import re
from typing import Any

import numpy as np
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from .words import plain

SENTENCIZER = Sentencizer()
# What a full stop follows inside a sentence: an ordinal (in der 33. Minute), an initial or an
# abbreviation. It is matched against the end of the text before the stop.
TAKES_FULL_STOP = re.compile(
    r"(?i)(?<!\w')(?<![\w:,+–-])"
    r"(?:[1-9]\d{0,2}(?:\+\d+)?|[a-zà-žа-я]|bzw|ca|dr|jr|min|mrs?|ms|nr|sr|st|vs)$"
)
# Harbour Town 1, Selby 2.
SPELT_SCORE = re.compile(r"\b\d, (?:[^\W\d_a-z]\S* )+\d$")
CONTEXT_TOKENS = 7
BLANK_LINE = re.compile(r"\n\s*\n|\r\s*\r|\u2029")
LINE_BREAK = re.compile(r"[\n\r\u2028]")
MINUTE_MARK = re.compile(r"\d{1,3}(?:'?\+\d+)?'")


def set_sentences(doc: Doc) -> None:
    """Decide for each token whether it starts a sentence, unless that is already set."""
    if doc.has_annotation("DEP") or doc.has_annotation("SENT_START", require_complete=True):
        return
    starts = np.full(len(doc), -1, dtype=np.int64)
    for guess in np.flatnonzero(SENTENCIZER.predict([doc])[0])[1:].tolist():
        if (start := _mend(doc, guess)) is not None:
            starts[start] = 1
    # A single line break may be a hard wrap. It ends a sentence only before a minute mark.
    for i in np.flatnonzero(doc.to_array("IS_SPACE")[:-1]).tolist():
        gap = doc[i].text
        if BLANK_LINE.search(gap) or (LINE_BREAK.search(gap) and _minute_follows(doc, i)):
            starts[i + 1] = 1
    if doc[0].is_space and len(doc) > 1:
        starts[1] = -1
    given = doc.to_array("SENT_START").astype(np.int64)
    column: Any = np.where(given, given, starts).astype(np.uint64)
    doc.from_array(["SENT_START"], column)


def _mend(doc: Doc, guess: int) -> int | None:
    """Give the true start for one of the Sentencizer's, or None if no sentence ends there."""
    stop = guess - 1
    while doc[stop].text not in SENTENCIZER.punct_chars:
        stop -= 1
    # An opening quote or bracket belongs to the new sentence, and white space to the old one.
    start = next((i + 1 for i in range(stop, guess) if doc[i].whitespace_), guess)
    while start < len(doc) and doc[start].is_space:
        start += 1
    if start == len(doc):
        return None
    if doc[stop].text == "." and stop > 0:
        spaced = doc[start - 1].whitespace_ or not plain(doc[start - 1].text)
        inside_word = not spaced and doc[start].text[0].islower()
        numbered = doc[stop - 1].lower_ == "no" and doc[start].is_digit
        if inside_word or numbered or _takes_full_stop(doc, stop):
            return None
    return start


def _takes_full_stop(doc: Doc, stop: int) -> bool:
    tokens = doc[max(0, stop - CONTEXT_TOKENS) : stop]
    before = "".join((plain(token.text) or " ") + token.whitespace_ for token in tokens)
    before = " ".join(before.split())
    return bool(TAKES_FULL_STOP.search(before)) and not SPELT_SCORE.search(before)


def _minute_follows(doc: Doc, gap: int) -> bool:
    words = (plain(token.text) for token in doc[gap + 1 : gap + CONTEXT_TOKENS])
    return bool(MINUTE_MARK.match(next(filter(None, words), "")))
