"""Vary labelled records as real text varies: other names, no capitals, no punctuation."""

import random
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ..records import Record, places

# A start, an end, and the text to put there.
Edit = tuple[int, int, str]

LAST_WORD = re.compile(r"(?<![\w-])([^\W\d_]{3,})(?:['’]s)?$")
PUNCTUATION = re.compile(r"(?<=\w)[,.!?;:]+(?= |$)")
LATIN_ENDS = "\u024f"


class Augmenter:
    """With `rate` 1, half the records get other names, and a fifth lose case or punctuation."""

    def __init__(
        self, corpus: Iterable[Record], rate: float, name_types: list[str], rng: random.Random
    ) -> None:
        self.rate, self.name_types, self.rng = rate, name_types, rng
        names: dict[str, set[str]] = defaultdict(set)
        common: set[str] = set()
        for record in corpus if rate else ():
            text = record["text"]
            common.update(word for word in text.split() if word.islower())
            for frame in record["frames"]:
                common.update(text[p["start"] : p["end"]].lower() for p in frame["target"])
            for name, kind in self._names_in(record).items():
                names[kind].add(name)
        # German capitalises its nouns, so a name is a word that is never a target or lower case.
        self.names = {k: sorted(n for n in v if n.lower() not in common) for k, v in names.items()}
        self.known = {name for found in self.names.values() for name in found}

    def __call__(self, records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            if self._chance(0.5):
                record = self.rename(record, shout=self._chance(0.05))
            if self._chance(0.08):
                # Ticker lines and transcripts run on with no full stop between them.
                record = join(_without_punctuation(record, last_only=True), next(records))
            if self._chance(0.07):
                record = lower(_without_punctuation(record))
            elif self._chance(0.12):
                record = lower(record)
            elif self._chance(0.1):
                record = _without_punctuation(record, last_only=True)
            yield record

    def _chance(self, share: float) -> bool:
        return self.rng.random() < share * self.rate

    def _names_in(self, record: Record) -> dict[str, str]:
        """Give the capitalised last words of roles that take names, with the roles' types."""
        found = {}
        for frame in record["frames"]:
            for role in frame.get("roles", ()):
                if role.get("type") in self.name_types:
                    last = LAST_WORD.search(record["text"][role["start"] : role["end"]])
                    if last and last[1].istitle() and max(last[1]) <= LATIN_ENDS:
                        found[last[1]] = role["type"]
        return found

    def rename(self, record: Record, shout: bool = False) -> Record:
        """Swap each name for another of its type from the corpus, in capitals if `shout`."""
        edits = []
        for old, kind in self._names_in(record).items():
            if old in self.known and self.names[kind]:
                new = self.rng.choice(self.names[kind])
                matches = re.finditer(r"\w+", record["text"])
                edits += [
                    (*m.span(), new.upper() if shout else new) for m in matches if m[0] == old
                ]
        return rewrite(record, edits)


def rewrite(record: Record, edits: list[Edit]) -> Record:
    """Apply edits that do not overlap, and move the frames with the text. Scripts are left out.

    An edit that a labelled span starts or ends within, or that would empty one, is skipped.
    """
    spans = {(place["start"], place["end"]) for place in places(record)}
    edges = {edge for span in spans for edge in span}
    starts = {start for start, _ in spans}
    edits = sorted(
        (start, end, new)
        for start, end, new in edits
        if edges.isdisjoint(range(start + 1, end)) and (new or start not in starts)
    )
    ends = [end for _, end, _ in edits]
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]
    text, done = "", 0
    for start, end, new in edits:
        text, done = text + record["text"][done:start] + new, end
    moved = {edge: edge + shifts[bisect_right(ends, edge)] for edge in edges}
    return _moved(record, text + record["text"][done:], moved)


def join(first: Record, second: Record) -> Record:
    """Put two records in one text. It is partly labelled if either is."""
    text, shift = f"{first['text']} {second['text']}", len(first["text"]) + 1
    moved = {p[side]: p[side] + shift for p in places(second) for side in ("start", "end")}
    return {
        "text": text,
        "frames": first["frames"] + _moved(second, text, moved)["frames"],
        "partial": bool(first.get("partial") or second.get("partial")),
    }


def _moved(record: Record, text: str, moved: dict[int, int]) -> Record:
    def move(place: dict) -> dict:
        start, end = moved[place["start"]], moved[place["end"]]
        return {**place, "start": start, "end": end, "text": text[start:end]}

    frames = [
        {**f, "target": list(map(move, f["target"])), "roles": list(map(move, f.get("roles", ())))}
        for f in record["frames"]
    ]
    return {"text": text, "frames": frames, "partial": record.get("partial", False)}


def lower(record: Record) -> Record:
    text = record["text"]
    return rewrite(record, [(i, i + 1, c.lower()[0]) for i, c in enumerate(text) if c.isupper()])


def upper(record: Record) -> Record:
    text = record["text"]
    return rewrite(record, [(i, i + 1, c.upper()) for i, c in enumerate(text) if c.islower()])


def _without_punctuation(record: Record, last_only: bool = False) -> Record:
    text = record["text"]
    marks = [m for m in PUNCTUATION.finditer(text) if not last_only or m.end() == len(text)]
    return rewrite(record, [(*mark.span(), "") for mark in marks])
