"""Read texts and records from files and standard input. Errors name the file and the line."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..errors import InputError
from ..records import Record, check_labels

STDIN = Path("-")
MAX_LINE_BYTES = 100_000_000


class InputFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


SUFFIXES = {".txt": InputFormat.TEXT, ".jsonl": InputFormat.JSONL, ".ndjson": InputFormat.JSONL}


class Item(NamedTuple):
    """One document to parse."""

    place: str
    text: str
    fields: Record
    """All the fields of its record, which pass through to the output."""


def read_items(
    path: Path,
    input_format: InputFormat | None = None,
    *,
    lines: bool = False,
    text_field: str = "text",
    limit: int = 1_000_000,
) -> Iterator[Item]:
    """Yield the documents of a file, of the known files under a folder, or of standard input."""
    for file in files_under(path):
        items: Iterable[Item]
        if (input_format or _format_of(file)) is InputFormat.JSONL:
            items = (Item(at, _text_of(r, text_field, at), r) for at, r in read_jsonl(file))
        elif lines:
            items = (Item(place, line.rstrip("\r\n"), {}) for place, line in _lines(file))
        else:
            characters = chain.from_iterable(line for _, line in _lines(file))
            items = [Item(_name(file), "".join(islice(characters, limit + 1)), {})]
        for item in items:
            if len(item.text) > limit:
                raise InputError(
                    f"{item.place}: the text is past the limit of {limit:,} characters "
                    "(nlp.max_length); split it into several documents"
                )
            yield item


def read_jsonl(path: Path) -> Iterator[tuple[str, Record]]:
    """Yield each record with its place. Blank lines hold none."""
    for place, line in _lines(path):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{place}: not valid JSON: {error.msg}, column {error.colno}"
            ) from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{place}: not readable JSON: {error}") from error
        if not isinstance(record, dict):
            raise InputError(f"{place}: expected a JSON object, with one record to a line")
        yield place, record


def read_labelled(path: Path) -> Iterator[Record]:
    """Yield training records, each checked."""
    for place, record in read_jsonl(path):
        _text_of(record, "text", place)
        try:
            check_labels(record)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        yield record


def files_under(path: Path) -> list[Path]:
    if path == STDIN or not path.is_dir():
        return [path]
    # Not hidden files, such as the ._NAME that macOS leaves beside each real one.
    files = sorted(p for p in path.rglob("[!.]*") if p.is_file() and p.suffix.lower() in SUFFIXES)
    if not files:
        raise InputError(f"{path}: holds no {', '.join(SUFFIXES)} file")
    return files


def _text_of(record: Record, field: str, place: str) -> str:
    if field not in record:
        raise InputError(f"{place}: no field {field!r}; the record has {list(record)}")
    if not isinstance(text := record[field], str):
        raise InputError(f"{place}: the field {field!r} is {json.dumps(text)[:40]}, not a string")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{place}: the text holds half of a surrogate pair") from error
    return text


def _format_of(path: Path) -> InputFormat:
    suffix = path.suffix.lower()
    if suffix and suffix not in SUFFIXES and path.exists():
        raise InputError(f"{path}: cannot read {suffix}; name text or jsonl with --input-format")
    return SUFFIXES.get(suffix, InputFormat.TEXT)


def _name(path: Path) -> str:
    return "<stdin>" if path == STDIN else str(path)


def _open(path: Path) -> AbstractContextManager[BinaryIO]:
    try:
        return nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    with _open(path) as file:
        chunks = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
        lines = (line for chunk in chunks for line in chunk.splitlines(keepends=True))
        for number, line in enumerate(lines, 1):
            place = f"{_name(path)}:{number}"
            if len(line) > MAX_LINE_BYTES:
                raise InputError(f"{place}: the line is past the limit of {MAX_LINE_BYTES:,} bytes")
            try:
                text = line.decode("utf-8-sig")
            except UnicodeDecodeError as error:
                raise InputError(f"{place}: not UTF-8; save the file as UTF-8") from error
            # UTF-16 without a byte-order mark decodes, but is full of these.
            if "\0" in text:
                raise InputError(f"{place}: holds NUL bytes; save the file as UTF-8 text")
            yield place, text
