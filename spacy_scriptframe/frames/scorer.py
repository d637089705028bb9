"""The measures of docs/measures.md, over records, so that no tokenizer changes a score."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from spacy.training import Example

from ..annotations import has_frames
from ..records import FrameRecord, Record, to_record
from ..text.extents import Extents

WORD = re.compile(r"\w+|[^\w\s]")
UNITS = ("frame", "role_word", "role_span")


class Words:
    """The words of a text, as the measures define them."""

    def __init__(self, text: str) -> None:
        matches = list(WORD.finditer(text))
        self._extents = Extents([m.start() for m in matches], [m.end() for m in matches])

    def under(self, place: Mapping[str, Any]) -> range:
        return self._extents.under(place["start"], place["end"])

    def of_target(self, frame: FrameRecord) -> set[int]:
        return {word for part in frame["target"] for word in self.under(part)}


def pair(gold: Record, predicted: Record) -> dict[int, int]:
    """Map predicted frames to the gold ones whose target they share, one to one, by index."""
    words = Words(gold["text"])
    targets = [words.of_target(frame) for frame in gold["frames"]]
    on_word = defaultdict(set)
    for g, target in enumerate(targets):
        for word in target:
            on_word[word].add(g)
    ranked = []
    for p, frame in enumerate(predicted["frames"]):
        mine = words.of_target(frame)
        for g in set().union(*(on_word[word] for word in mine)):
            overlap = len(mine & targets[g]) / len(mine | targets[g])
            ranked.append((-overlap, -frame.get("score", 1.0), p, g))
    pairs: dict[int, int] = {}
    taken = set()
    for _, _, p, g in sorted(ranked):
        if p not in pairs and g not in taken:
            pairs[p] = g
            taken.add(g)
    return pairs


def counted(gold: Record, predicted: Record) -> Iterator[tuple[FrameRecord, FrameRecord | None]]:
    """Yield each predicted frame with its gold partner or None, but not if that is optional."""
    pairs = pair(gold, predicted)
    for p, frame in enumerate(predicted["frames"]):
        partner = gold["frames"][pairs[p]] if p in pairs else None
        if not (partner and partner.get("optional")):
            yield frame, partner


def is_right(gold: FrameRecord, predicted: FrameRecord) -> bool:
    return predicted["name"] in (gold["name"], *gold.get("also", ()))


def count(gold: Record, predicted: Record) -> Counter[str]:
    """Count, for one text, what `measures` needs. Counts of texts add up."""
    words, counts = Words(gold["text"]), Counter[str]()

    def labels(frame: FrameRecord) -> dict[str, set]:
        roles = frame.get("roles", ())
        return {
            "frame": {None},
            "role_word": {(r["name"], word) for r in roles for word in words.under(r)},
            "role_span": {(r["name"], r["start"], r["end"]) for r in roles},
        }

    for frame in gold["frames"]:
        if not frame.get("optional"):
            counts.update({f"{unit}_gold": len(found) for unit, found in labels(frame).items()})
    for frame, partner in counted(gold, predicted):
        wanted = labels(partner) if partner and is_right(partner, frame) else None
        for unit, found in labels(frame).items():
            counts[f"{unit}_predicted"] += len(found)
            counts[f"{unit}_paired"] += len(found) if partner else 0
            counts[f"{unit}_right"] += len(found & wanted[unit]) if wanted else 0
    if not gold.get("partial"):
        counts.update({f"full_{n}": counts[f"frame_{n}"] for n in ("gold", "predicted", "right")})
    return counts


def measures(counts: Mapping[str, float]) -> dict[str, float | None]:
    """Turn counts into precision (`_p`), recall (`_r`) and F1 (`_f`); None where none applies."""
    scores: dict[str, float | None] = {}

    def add(name: str, unit: str, over: str) -> None:
        right, found, gold = (counts.get(f"{unit}_{n}", 0) for n in ("right", over, "gold"))
        values = (right / (found or 1), right / (gold or 1), 2 * right / (found + gold or 1))
        for letter, value in zip("prf", values, strict=True):
            scores[f"{name}_{letter}"] = value if found + gold else None

    for unit in UNITS:
        add(unit, unit, "paired")
        add(f"raw_{unit}", unit, "predicted")
    add("fulltext", "full", "predicted")
    return scores


def score_frames(examples: Iterable[Example], **_: Any) -> dict[str, float | None]:
    """The component's scorer. Examples whose reference was never labelled are not counted."""
    counts = Counter[str]()
    for example in examples:
        if has_frames(example.reference):
            counts.update(count(to_record(example.reference), to_record(example.predicted)))
    return measures(counts)
