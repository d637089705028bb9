"""Docs as flat rows, for pandas and for CSV."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc

from .records import Record, to_record

FRAME = ("frame_id", "frame", "scene", "frame_score", "target", "target_start", "target_end")
ROLE = ("role", "role_type", "role_text", "role_start", "role_end", "role_score")
STEP = ("script_id", "main_event", "step_id", "step", "happened", "step_score")
COLUMNS = ("text", "text_start", *FRAME, *ROLE, *STEP)
# A longer text is not repeated in every row. Each has this much on either side of its frame.
WHOLE_TEXT, CONTEXT = 1000, 150


def to_rows(docs: Doc | Iterable[Doc | tuple[Doc, Record]]) -> list[Record]:
    """Give a row for each role, for `pandas.DataFrame`.

    A frame with no role, a step with no frame and a Doc with neither get one row each. A Doc may
    come with a dict of further columns, as from `nlp.pipe(..., as_tuples=True)`.
    """
    rows = []
    for number, one in enumerate([docs] if isinstance(docs, Doc) else docs):
        doc, fields = (one, {}) if isinstance(one, Doc) else one
        given = beside(
            fields if isinstance(fields, dict) else {"context": fields}, ("doc", *COLUMNS)
        )
        rows += [{"doc": number, **given, **row} for row in rows_of(to_record(doc))]
    return rows


def beside(fields: Record, taken: Iterable[str]) -> Record:
    """Put `input_` before the name of each field that a result would otherwise overwrite."""
    taken, renamed = set(taken), {}
    for name, value in fields.items():
        new = name
        while new in taken or (new != name and new in fields):
            new = f"input_{new}"
        renamed[new] = value
    return renamed


def rows_of(record: Record) -> Iterator[Record]:
    text, in_step, bare = record["text"], {}, []

    def row(places: list[Record], *parts: tuple[tuple[str, ...], tuple]) -> Record:
        start, end = 0, len(text)
        if places and len(text) > WHOLE_TEXT:
            start = max(0, min(place["start"] for place in places) - CONTEXT)
            end = max(place["end"] for place in places) + CONTEXT
        cells: Record = dict.fromkeys(COLUMNS) | {"text": text[start:end], "text_start": start}
        for names, values in parts:
            cells.update(zip(names, values, strict=False))
        return cells

    for i, script in enumerate(record["scripts"]):
        for j, step in enumerate(script["steps"]):
            values = (i, script["main_event"], j, step["text"], step["happened"], step["score"])
            in_step.update(dict.fromkeys(step["frames"], values))
            if not step["frames"]:
                bare.append(row([step], (STEP, values)))
    for i, frame in enumerate(record["frames"]):
        target = frame["target"]
        words = " … ".join(part["text"] for part in target)
        extent = (target[0]["start"], target[-1]["end"])
        own = (i, frame["name"], frame["scene"], frame["score"], words, *extent)
        keys = ("name", "type", "text", "start", "end", "score")
        roles: list[Any] = [tuple(map(role.get, keys)) for role in frame["roles"]]
        for role in roles or [()]:
            yield row(
                target + frame["roles"], (FRAME, own), (ROLE, role), (STEP, in_step.get(i, ()))
            )
    yield from bare if bare or record["frames"] else [row([])]
