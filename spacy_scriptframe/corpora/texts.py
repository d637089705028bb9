"""Read the unlabelled corpora as passages of plain text."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

# The last matches of goal.json are for evaluation, and nothing is trained on them.
RESERVED_MATCHES = 30
GOAL = "krystalan/goal/*/data/goal.json"
FINAL_SCORE = re.compile(r"(?<![\d-])(\d)[-–](\d)(?![\d-])")
SEGMENTS_PER_PASSAGE = 4
PUD_FOOTBALL = "# sent_id = n02007010"
GERMAN_MINUTE = re.compile(r"(?:^| )\d{1,3}(?:\+\d+)?:(?: |$)")


class Passage(NamedTuple):
    """A ticker entry, a paragraph or a few lines of speech, and the match that it is from."""

    source: str
    document: str
    text: str


def read_goal(path: Path) -> Iterator[Passage]:
    """English commentary, oldest line first, and the report of each match."""
    matches = json.loads(path.read_bytes())
    for match in matches[:-RESERVED_MATCHES]:
        for _, line in reversed(match["data"]["commentary"]):
            yield from _passage("goal", str(match["id"]), line)
        for paragraph in match["data"]["news"]:
            yield from _passage("goal", str(match["id"]), paragraph)


def read_matches(path: Path) -> Iterator[dict[str, Any]]:
    """Every match, for evaluation: its commentary, and the goals of its report's first score."""
    matches = json.loads(path.read_bytes())
    for number, match in enumerate(matches):
        score = FINAL_SCORE.search(" ".join(match["data"]["news"]))
        lines = (" ".join(line.split()) for _, line in reversed(match["data"]["commentary"]))
        yield {
            "text": "\n\n".join(filter(None, lines)),
            "match": match["id"],
            "reserved": number >= len(matches) - RESERVED_MATCHES,
            "goals": score and int(score[1]) + int(score[2]),
        }


def read_bundesliga(path: Path) -> Iterator[Passage]:
    """German ticker entries, without each text's header, minute marks and bare event tags."""
    for half in json.loads(path.read_bytes()):
        for entry in GERMAN_MINUTE.split(half["text"])[1:]:
            if not entry[:1].islower():
                yield from _passage("bundesliga", half["match_id"], entry)


def read_echoes(path: Path) -> Iterator[Passage]:
    """Speech-recognised commentary, in runs of segments because these break mid-sentence."""
    lines = [text for _, _, text in json.loads(path.read_bytes())["segments"].values()]
    for start in range(0, len(lines), SEGMENTS_PER_PASSAGE):
        run = " ".join(lines[start : start + SEGMENTS_PER_PASSAGE])
        yield from _passage("echoes", path.parent.name, run)


def read_ticker(path: Path) -> Iterator[Passage]:
    """An English ticker saved as text, without the lines that hold only a minute."""
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        yield from _passage("ticker", path.parent.name, line)


def read_conllu(path: Path) -> Iterator[Passage]:
    """The sentences of a PUD treebank, but for the one that is about football."""
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        text = re.search(r"(?m)^# text = (.*)", block)
        if text and PUD_FOOTBALL not in block:
            yield from _passage("pud", path.stem, text[1])


def read_passages(downloads: Path) -> Iterator[Passage]:
    """Read each unlabelled corpus that has been fetched into a folder."""
    readers: dict[str, Callable[[Path], Iterator[Passage]]] = {
        GOAL: read_goal,
        "DarthLP/BundesligaBert/*/data/kaggle_export/train.json": read_bundesliga,
        "SoccerNet/sn-echoes/**/*_asr.json": read_echoes,
        "sharpfun/potsdam_soccer/*/data/input/*/*": read_ticker,
        "UniversalDependencies/*/*/*.conllu": read_conllu,
    }
    for pattern, read in readers.items():
        for path in sorted(downloads.glob(pattern)):
            yield from read(path)


def _passage(source: str, document: str, text: str) -> Iterator[Passage]:
    if any(map(str.isalpha, text)):
        yield Passage(source, document, " ".join(text.split()))
