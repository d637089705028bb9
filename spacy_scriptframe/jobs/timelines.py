"""The outputs of `scriptframe timeline`, and the joining of a match's entries into one text."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate

from spacy.tokens import Doc

from ..display.table import aligned, chain_of, printable
from ..errors import InputError
from ..football.minutes import Minute, read_minute
from ..football.timeline import KEYS, timeline
from ..io.reading import Item
from ..io.writing import to_json
from ..records import Record
from ..rows import beside
from .formats import Format, Parsed, encoded, other_fields, write_csv

BETWEEN_ENTRIES = "\n\n"
WIDTHS = (6, 16, 0)


def timeline_format(name: str, minute_field: str) -> Format:
    chunk = partial({"table": _table, "jsonl": _jsonl, "csv": _csv}[name], minute_field)
    return Format(chunk, partial(write_csv, "passage", KEYS) if name == "csv" else None)


def joined(
    items: Iterable[Item | InputError], field: str, limit: int
) -> Iterator[Item | InputError]:
    """Join records that follow each other and have the same value in a field."""
    group: list[Item] = []
    size = 0
    for item in items:
        if isinstance(item, InputError):
            yield item
        elif field not in item.fields:
            yield InputError(f"{item.place}: no field {field!r}; it has {list(item.fields)[:20]}")
        else:
            size += len(item.text) + len(BETWEEN_ENTRIES)
            if group and (item.fields[field] != group[0].fields[field] or size > limit):
                yield _join(group)
                group, size = [], len(item.text)
            group.append(item)
    if group:
        yield _join(group)


def _join(group: list[Item]) -> Item:
    text = BETWEEN_ENTRIES.join(item.text for item in group)
    return Item(group[0].place, text, {}, entries=tuple(group))


def _passages(item: Item, doc: Doc, minute_field: str) -> Iterator[tuple[Record, Record]]:
    """Yield each passage, after the fields of the entry in which it starts."""
    entries = item.entries or (item,)
    starts = [0, *accumulate(len(entry.text) + len(BETWEEN_ENTRIES) for entry in entries)]
    for passage in timeline(doc):
        first = min(step["start"] for step in passage["steps"])
        fields = other_fields(entries[bisect_right(starts, first) - 1])
        name = next((key for key in fields if key.casefold() == minute_field.casefold()), "")
        if minute := read_minute(fields.get(name)):
            passage.update(minute._asdict())
        if name == "minute" and (minute or fields[name] in ("", None)):
            del fields[name]
        yield beside(fields, ("passage", *KEYS)), passage


def _cells(passage: Record) -> Record:
    players = (f"{role}: {', '.join(names)}" for role, names in passage["players"].items())
    steps = chain_of((step["text"], step["happened"]) for step in passage["steps"])
    retold = " | ".join(part["text"] for part in passage["retold"])
    return passage | {"players": " | ".join(players), "steps": steps, "retold": retold}


def _table(minute_field: str, parsed: Parsed) -> bytes:
    lines = []
    for item, doc in parsed:
        rows = []
        for cells in (_cells(passage) for _, passage in _passages(item, doc, minute_field)):
            minute = "" if cells["minute"] is None else str(Minute(cells["minute"], cells["added"]))
            rows.append([minute, cells["outcome"], cells["steps"]])
            rows += [["", "", cells["players"]]] if cells["players"] else []
        if item.entries or not item.place.rpartition(":")[2].isdigit():
            lines.append(f"# {printable(item.place)}")
        lines += aligned(rows, WIDTHS)
    return encoded(lines)


def _jsonl(minute_field: str, parsed: Parsed) -> bytes:
    found = (pair for item, doc in parsed for pair in _passages(item, doc, minute_field))
    return encoded(to_json(fields | passage) for fields, passage in found)


def _csv(minute_field: str, parsed: Parsed) -> bytes:
    found = (pair for item, doc in parsed for pair in _passages(item, doc, minute_field))
    return encoded(to_json([fields, [list(_cells(p).values())]]) for fields, p in found)
