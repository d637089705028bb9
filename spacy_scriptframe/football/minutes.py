"""Find the match minute of a stretch of text."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

NUMBER = r"(?<![\w:.,+/–-])(?P<minute>1[0-3]\d|\d\d?)(?:['’′´.]? ?\+ ?(?P<added>\d\d?))?"
TICK = r"['’′´](?!\w)"
WORD = r"(?:min(?:ut[aeoy]?)?|minuut|spielminute|мин(?:ут\w*)?|dakika\w*)\b"
ORDINAL_OF = "(?-i:[A-Z]{2,3})|halbzeit|hälfte|spieltag|runde|liga|bundesliga"
# At the start of a line, a mark holds for the whole entry. "1. FC" is none.
HEADINGS = re.compile(
    rf"(?im)^[^\w\n]*(?:{WORD}\.? ?)?{NUMBER}"
    rf"(?:{TICK}|\.? ?(?:{WORD}|mins\b)|:(?!\d)|\.(?!\d| (?:{ORDINAL_OF})\b)"
    r"|(?= ?[]|)\t]| *\r?$| [-–](?! ?\d))|(?(added)|(?!)))"
)
MENTIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{NUMBER}{TICK}",
        rf"\({NUMBER}\.(?=[,)/ ])",
        rf"{NUMBER}(?:st|nd|rd|th|\.|e|ème|º|ª|ste|de|-й)[ -]{WORD}",
        rf"\b{WORD}\.? {NUMBER}(?![\d:-])",
        rf"\b(?:after|on|nach|après|aos|na) {NUMBER} (?:minut[eo]s|minuten)\b",
    )
]


class Minute(NamedTuple):
    minute: int
    added: int | None = None
    """The minute of added time."""

    def __str__(self) -> str:
        return f"{self.minute}+{self.added}'" if self.added else f"{self.minute}'"


def read_minute(value: object) -> Minute | None:
    """Read a field such as 23, 23.0, "23'" or "45+2"."""
    found = re.fullmatch(rf"\W*{NUMBER}(?:\.0)?\W*(?:{WORD}\W*)?", str(value), re.IGNORECASE)
    return _minute(found) if found else None


class Minutes:
    """The minutes that a text gives."""

    def __init__(self, text: str) -> None:
        text = re.sub(r"\r(?!\n)", "\n", text)
        self._mentions = sorted(
            (found.start("minute"), _minute(found))
            for pattern in MENTIONS
            for found in pattern.finditer(text)
        )
        self._headings = []
        for found in HEADINGS.finditer(text):
            # A mark that is alone on its line heads the next one.
            entry = re.compile(r"\s*.*").match(text, found.end())
            assert entry
            self._headings.append((found.start(), entry.end(), _minute(found)))

    def of(self, start: int, end: int, at: int) -> Minute | None:
        """Give the stretch's mention that is nearest to `at`, or else its entry's heading."""
        index = bisect_right(self._headings, at, key=lambda heading: heading[0])
        heading = self._headings[index - 1] if index and at < self._headings[index - 1][1] else None
        first, middle, last = (
            bisect_left(self._mentions, edge, key=lambda mention: mention[0])
            for edge in (start, at, end)
        )
        near = self._mentions[max(first, middle - 1) : min(last, middle + 1)]
        if near:
            return min(near, key=lambda mention: abs(mention[0] - at))[1]
        return heading[2] if heading else None


def _minute(found: re.Match[str]) -> Minute:
    return Minute(int(found["minute"]), int(found["added"]) if found["added"] else None)
