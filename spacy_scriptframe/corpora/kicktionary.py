"""Read Kicktionary's XML into training records, and split them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from ..errors import InputError
from ..records import FrameRecord, Record

SPLITS = ("train", "dev", "test")

# Stands where a tag stood, while the spacing around it is restored.
EDGE = "\0"
# The markup was indented like data, which left spaces that give the spans away.
STRAY_SPACE = re.compile(
    r"""
      [ ](?=\0*(?:[,;!?)\]]|\.(?!\.)))               # before closing punctuation
    | (?<=\0)[ ](?=\0*(?:['’]|-\w|[:"“](?:[ ,.]|$)))  # before 's, a hyphen or a closing quote
    | (?:(?<=[(\[„])|(?<=[ ]"))[ ](?=\0)              # after an opening mark
    """,
    re.VERBOSE,
)
SPLIT_COMPOUND = re.compile(r"(\w\0*-\0*) (?=\0)")
FRENCH_ELISION = re.compile(r"(?i)(\b(?:[cdjlmnst]|\w*qu)\0*['’]\0*) ")


@dataclass
class Kicktionary:
    """The corpus's sentences, its lexicon's scenes and role types, and what reading it took."""

    records: list[Record] = field(default_factory=list)
    scenes: dict[str, str] = field(default_factory=dict)
    types: dict[tuple[str, str], str] = field(default_factory=dict)
    """By frame and role."""
    report: Counter[str] = field(default_factory=Counter)


def split_of(text: str) -> str:
    """Name a sentence's split. Spacing does not change it."""
    digest = hashlib.sha256("".join(text.split()).encode()).hexdigest()
    bucket = int(digest, 16) % 100
    return "train" if bucket < 85 else "dev" if bucket < 90 else "test"


def read_kicktionary(path: Path) -> Kicktionary:
    """Give one partly labelled record for each distinct sentence."""
    try:
        root = ElementTree.parse(path).getroot()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}") from error
    corpus = Kicktionary()
    sentences: dict[str, Record] = {}
    for entry in root.iter("LU_REPORT"):
        unit = entry.find("LEXICAL-UNIT")
        if unit is None:
            raise InputError(f"{path}: LU_REPORT {entry.get('id')} has no LEXICAL-UNIT")
        name, scene = unit.get("frame", ""), unit.get("scenario", "")
        if name and corpus.scenes.setdefault(name, scene.title()) != scene:
            corpus.report["repaired: lexical units with a stray scene name"] += 1
        for argument in entry.iter("argument"):
            corpus.types.setdefault((name, argument.get("name", "")), argument.get("type", ""))
        for example in entry.iter("EXAMPLE"):
            corpus.report["read: examples"] += 1
            if not name:
                corpus.report["skipped: examples with no frame"] += 1
            elif example.find(".//LU_REF") is None:
                corpus.report["skipped: examples with no target"] += 1
            else:
                text = _text(example, corpus.report)
                new: Record = {"text": text, "lang": example.get("lang"), "partial": True}
                record = sentences.setdefault("".join(text.split()), new)
                if record is not new:
                    corpus.report["merged: examples that repeat a sentence"] += 1
                frame: FrameRecord = {"name": name, "scene": corpus.scenes[name], "target": []}
                _add_spans(frame, example, record["text"], corpus)
                record.setdefault("frames", []).append(frame)
    if not sentences:
        raise InputError(f"{path}: holds no Kicktionary examples")
    corpus.records = list(sentences.values())
    return corpus


def _pieces(element: ElementTree.Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        yield from (EDGE, *_pieces(child), EDGE, child.tail or "")


def _text(example: ElementTree.Element, report: Counter[str]) -> str:
    marked = " ".join("".join(_pieces(example)).split())
    repaired = SPLIT_COMPOUND.sub(r"\1", STRAY_SPACE.sub("", marked))
    if example.get("lang") == "fr":
        repaired = FRENCH_ELISION.sub(r"\1", repaired)
    report["repaired: spaces left by the markup"] += len(marked) - len(repaired)
    return " ".join(repaired.replace(EDGE, "").split())


def _marked(
    element: ElementTree.Element, start: int = 0
) -> Iterator[tuple[ElementTree.Element, int, int]]:
    """Give each element's extent, counted in characters that are not spaces."""

    def size(text: str | None) -> int:
        return len("".join((text or "").split()))

    start += size(element.text)
    for child in element:
        end = start + size("".join(child.itertext()))
        yield child, start, end
        yield from _marked(child, start)
        start = end + size(child.tail)


def _add_spans(
    frame: FrameRecord,
    example: ElementTree.Element,
    text: str,
    corpus: Kicktionary,
) -> None:
    offsets = [i for i, char in enumerate(text) if not char.isspace()]
    frame["roles"] = []
    for element, first, last in _marked(example):
        if element.tag not in ("LU_REF", "FE_REF"):
            continue
        if first == last:
            corpus.report["skipped: empty spans"] += 1
            continue
        start, end = offsets[first], offsets[last - 1] + 1
        role = element.get("fe-idref", "")
        if element.tag == "LU_REF":
            frame["target"].append({"start": start, "end": end})
        elif role.isupper():
            kind = corpus.types.get((frame["name"], role), "")
            frame["roles"].append({"name": role, "type": kind, "start": start, "end": end})
        else:
            corpus.report["skipped: roles with an empty or stray name"] += 1
