"""The scenes, frames, roles and lexical units that a tagger knows, learnt from its corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, Self

from .records import Record
from .text.tokenizer import TOKEN
from .text.words import plain

# Stands between the parts of a split lexical unit.
GAP = " … "


class Ontology:
    """Frames are numbered from 1 in the order of `frames`; 0 is "no frame".

    `frames` is plain data: {frame: {"scene": str, "roles": {role: type}, "units": [str]}}.
    A unit is a target as it stood in the corpus, in lower case.
    """

    def __init__(self, frames: dict[str, dict[str, Any]]) -> None:
        self.frames = frames
        self.names = ["", *frames]
        self.ids = {name: i for i, name in enumerate(frames, 1)}
        # A frame's tags are O, then B and I for each of its own roles, however many others exist.
        self.roles = [[], *(list(frame["roles"]) for frame in frames.values())]

    @classmethod
    def from_records(cls, records: Iterable[Record]) -> Self:
        scenes: dict[str, Counter[str]] = defaultdict(Counter)
        types: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        units: dict[str, set[str]] = defaultdict(set)
        for record in records:
            for frame in record["frames"]:
                name = frame["name"]
                scenes[name][frame.get("scene", "")] += 1
                if not frame.get("optional"):
                    parts = (record["text"][p["start"] : p["end"]] for p in frame["target"])
                    units[name].add(GAP.join(map(_spell, parts)))
                for role in frame.get("roles", ()):
                    types[name][role["name"]][role.get("type", "")] += 1
        return cls(
            {
                name: {
                    "scene": _commonest(scenes[name]),
                    "roles": {role: _commonest(seen) for role, seen in sorted(types[name].items())},
                    "units": sorted(units[name]),
                }
                for name in sorted(scenes)
            }
        )

    def tag_table(self) -> list[list[int]]:
        """Number each frame's tags, so that frames share those of a role. -1 pads a row."""
        shared = {name: i for i, name in enumerate(sorted(set(chain(*self.roles))))}
        rows = [[0, *(2 * shared[r] + j for r in roles for j in (1, 2))] for roles in self.roles]
        width = max(map(len, rows))
        return [row + [-1] * (width - len(row)) for row in rows]

    def find_units(self, words: list[str]) -> Iterator[tuple[int, list[int]]]:
        """Yield a frame and word positions for each whole lexical unit among the words."""
        lower = [word.lower() for word in words]
        for start, word in enumerate(lower):
            for frame, parts in self._units_by_first_word.get(word, ()):
                if positions := _match(parts, lower, start):
                    yield frame, positions

    @cached_property
    def _units_by_first_word(self) -> dict[str, list[tuple[int, list[list[str]]]]]:
        index = defaultdict(list)
        for name, frame in self.frames.items():
            for unit in frame["units"]:
                parts = [part.split(" ") for part in unit.split(GAP)]
                index[parts[0][0]].append((self.ids[name], parts))
        return index


def _spell(part: str) -> str:
    return " ".join(filter(None, map(plain, TOKEN.findall(part)))).lower()


def _commonest(seen: Counter[str]) -> str:
    return max(seen, key=lambda name: (bool(name), seen[name]))


def _match(parts: list[list[str]], words: list[str], start: int) -> list[int]:
    positions: list[int] = []
    for part in parts:
        starts = range(positions[-1] + 1, len(words)) if positions else [start]
        found = next((i for i in starts if words[i : i + len(part)] == part), None)
        if found is None:
            return []
        positions += range(found, found + len(part))
    return positions
