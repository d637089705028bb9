"""The outputs of `scriptframe parse`, each as a way to turn parsed batches into bytes."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from spacy.tokens import Doc, DocBin

from ..display import page
from ..display.table import table
from ..errors import InputError
from ..io.reading import Item
from ..io.writing import to_json
from ..records import Record, to_record
from ..rows import COLUMNS, beside, rows_of

# What a spreadsheet would take for a formula. A plain number is none.
FORMULA = re.compile(r"(?![+-]\d+(?:[.,]\d+)?\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")

Parsed = list[tuple[Item, Doc]]
Chunks = Callable[[], Iterable[bytes]]


class Format(NamedTuple):
    chunk: Callable[[Parsed], bytes]
    assemble: Callable[[Chunks, Any], None] | None = None
    """Writes the file from all the chunks. Without it they are the file, between head and tail."""
    head: bytes = b""
    tail: bytes = b""
    binary: bool = False


def encoded(lines: Iterable[str]) -> bytes:
    # JSON may spell half of a surrogate pair in any field, and gets it back as it was spelt.
    return "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")


def other_fields(item: Item) -> Record:
    """The fields besides the text and the results of an earlier run."""
    return {
        name: value
        for name, value in item.fields.items()
        if value is not item.text and not _is_result(name, value)
    }


def full_record(item: Item, doc: Doc) -> Record:
    """Results take the place of earlier results or labels, but never of a field's other data."""
    fields = dict(item.fields)
    clashes = ["text"] if fields.get("text", item.text) != item.text else []
    clashes += [n for n in ("frames", "scripts") if n in fields and not _is_result(n, fields[n])]
    if clashes:
        raise InputError(f"the result would overwrite the field {clashes[0]!r}; rename it")
    if "frames" in fields:
        # It spoke of the frames that are replaced.
        fields.pop("partial", None)
    return fields | to_record(doc)


def write_csv(counter: str, columns: tuple[str, ...], chunks: Chunks, file: Any) -> None:
    """Each line of a chunk is some fields and their rows, which `counter` numbers."""

    def documents() -> Iterator[Any]:
        return (json.loads(line) for chunk in chunks() for line in chunk.splitlines())

    names = list(dict.fromkeys(name for fields, _ in documents() for name in fields))
    file.write(_csv_lines([[counter, *names, *columns]]))
    for number, (fields, rows) in enumerate(documents()):
        file.write(_csv_lines([number, *map(fields.get, names), *row] for row in rows))


def _csv_lines(rows: Iterable[list[Any]]) -> bytes:
    def cell(value: Any) -> Any:
        value = to_json(value) if isinstance(value, dict | list) else value
        return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode(errors="backslashreplace")


def _is_result(name: str, value: object) -> bool:
    key = {"frames": "target", "scripts": "steps"}.get(name)
    listed = isinstance(value, list) and all(isinstance(v, dict) and key in v for v in value)
    return key is not None and listed


def _table(parsed: Parsed) -> bytes:
    return encoded(line for item, doc in parsed for line in table(doc, item.place))


def _jsonl(parsed: Parsed) -> bytes:
    return encoded(to_json(full_record(item, doc)) for item, doc in parsed)


def _csv(parsed: Parsed) -> bytes:
    def one(item: Item, doc: Doc) -> list[Any]:
        rows = [list(row.values()) for row in rows_of(to_record(doc))]
        return [beside(other_fields(item), ("doc", *COLUMNS)), rows]

    return encoded(to_json(one(item, doc)) for item, doc in parsed)


def _html(parsed: Parsed) -> bytes:
    return encoded(page.article(to_record(d), i.place, other_fields(i)) for i, d in parsed)


def _docbin(parsed: Parsed) -> bytes:
    for item, doc in parsed:
        if not item.stored:
            # As JSON has them: a DocBin cannot hold a date or a very large number.
            doc.user_data.update(json.loads(to_json(other_fields(item)), parse_int=_storable))
    return DocBin(store_user_data=True, docs=(doc for _, doc in parsed)).to_bytes()


def _storable(digits: str) -> int | str:
    return int(digits) if -(2**63) <= int(digits) < 2**64 else digits


def _write_docbin(chunks: Chunks, file: Any) -> None:
    merged = DocBin(store_user_data=True)
    for chunk in chunks():
        merged.merge(DocBin(store_user_data=True).from_bytes(chunk))
    file.write(merged.to_bytes())


def _parquet(parsed: Parsed) -> bytes:
    from ..io.arrow import to_arrow

    return to_arrow((full_record(item, doc), item.schema) for item, doc in parsed)


def _write_parquet(chunks: Chunks, file: Any) -> None:
    from ..io.arrow import write_parquet

    write_parquet(chunks, file)


def parse_format(name: str) -> Format:
    if name == "html":
        return Format(_html, head=page.head().encode(), tail=page.TAIL.encode())
    return {
        "table": Format(_table),
        "jsonl": Format(_jsonl),
        "csv": Format(_csv, partial(write_csv, "doc", COLUMNS)),
        "docbin": Format(_docbin, _write_docbin, binary=True),
        "parquet": Format(_parquet, _write_parquet, binary=True),
    }[name]
