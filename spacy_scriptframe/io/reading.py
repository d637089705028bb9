"""Read documents and records from files and standard input. Errors name the file and the line."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import IO, Any, NamedTuple

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..errors import InputError
from ..records import Record, check_labels
from .delimited import read_table
from .lines import (
    STDIN,
    check_decoded,
    check_encoding,
    name_of,
    opened,
    read_lines,
    stdin_status,
    suffix_of,
    unzipped,
)


class InputFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    DOCBIN = "docbin"
    PARQUET = "parquet"


SUFFIXES = {
    ".txt": InputFormat.TEXT,
    ".jsonl": InputFormat.JSONL,
    ".ndjson": InputFormat.JSONL,
    ".csv": InputFormat.CSV,
    ".tsv": InputFormat.TSV,
    ".spacy": InputFormat.DOCBIN,
    ".parquet": InputFormat.PARQUET,
}


class Item(NamedTuple):
    """One document to parse."""

    place: str
    text: str
    fields: Record
    """All the fields of its record, which pass through to the output."""
    stored: bytes | None = None
    """The Doc itself, if it came from a DocBin."""
    schema: Any = None
    """The Arrow schema of its fields, if it came from Parquet."""
    entries: tuple[Any, ...] = ()
    """The Items that it joins, if it is made of several."""


@dataclass
class Source:
    """The documents of files, folders and standard input, in order.

    In place of a record or the rest of a file that cannot be read, it yields the error.
    """

    paths: list[Path]
    input_format: InputFormat | None = None
    lines: bool = False
    text_field: str = "text"
    encoding: str = "utf-8"
    limit: int = 1_000_000
    bytes_read: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        check_encoding(self.encoding)
        self.files = [file for path in self.paths for file in files_under(path)]
        self._formats = [self.input_format or _format_of(file) for file in self.files]

    @property
    def is_live(self) -> bool:
        """Say whether it reads a pipe or a terminal, which may keep it waiting."""
        return STDIN in self.files and not stdin_status()

    @property
    def size(self) -> int | None:
        regular = all(file != STDIN and file.is_file() for file in self.files)
        return sum(file.stat().st_size for file in self.files) if regular else None

    def __iter__(self) -> Iterator[Item | InputError]:
        for path, input_format in zip(self.files, self._formats, strict=True):
            before = self.bytes_read
            try:
                with opened(path) as file:
                    seekable = file.seekable()
                    for item in self._read(unzipped(path, file), name_of(path), input_format):
                        self.bytes_read = before + file.tell() if seekable else before
                        long = isinstance(item, Item) and len(item.text) > self.limit
                        yield self._too_long(item) if long else item
            except InputError as error:
                yield error

    def _read(self, file: Any, name: str, kind: InputFormat) -> Iterator[Item | InputError]:
        if kind is InputFormat.DOCBIN:
            return _read_docbin(file, name)
        if kind is InputFormat.PARQUET:
            from .arrow import read_parquet

            schema, rows = read_parquet(file if file.seekable() else io.BytesIO(file.read()), name)
            return self._items(rows, schema)
        lines = read_lines(file, name, self.encoding)
        if kind is InputFormat.JSONL:
            return self._items(_records(lines, name, self.encoding))
        if kind is InputFormat.TEXT:
            return self._each_line(lines, name) if self.lines else self._whole(lines, name)
        return self._items(read_table(lines, name, self.text_field, self.encoding))

    def _items(
        self, records: Iterable[tuple[str, Record] | InputError], schema: Any = None
    ) -> Iterator[Item | InputError]:
        for found in records:
            if isinstance(found, InputError):
                yield found
                continue
            place, record = found
            try:
                record = _spelt_as(record, self.text_field, place)
                yield Item(place, _text_of(record, self.text_field, place), record, schema=schema)
            except InputError as error:
                yield error

    def _each_line(self, lines: Iterable[str], name: str) -> Iterator[Item | InputError]:
        for number, line in enumerate(lines, 1):
            try:
                check_decoded(line, f"{name}:{number}", self.encoding)
                if line.strip():
                    yield Item(f"{name}:{number}", line.rstrip("\r\n"), {})
            except InputError as error:
                yield error

    def _whole(self, lines: Iterable[str], name: str) -> Iterator[Item]:
        kept, size = [], 0
        for number, line in enumerate(lines, 1):
            check_decoded(line, f"{name}:{number}", self.encoding)
            kept.append(line)
            if (size := size + len(line)) > self.limit:
                break
        yield Item(name, "".join(kept), {})

    def _too_long(self, item: Any) -> InputError:
        return InputError(
            f"{item.place}: the text is past the limit of {self.limit:,} characters "
            "(nlp.max_length); split it into several documents"
        )


def read_items(path: Path, **options: Any) -> Iterator[Item]:
    """Yield the documents of one path, and stop at the first fault. The options are a Source's."""
    return strictly(Source([path], **options))


def read_jsonl(path: Path) -> Iterator[tuple[str, Record]]:
    """Yield each record with its place. Blank lines hold none."""
    with opened(path) as file:
        lines = read_lines(unzipped(path, file), name_of(path))
        yield from strictly(_records(lines, name_of(path), "utf-8"))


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
    if path != STDIN and not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path == STDIN or not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    files = []
    for folder, folders, names in os.walk(path, onerror=refuse):
        # Nothing hidden, such as .ipynb_checkpoints or the ._NAME that macOS puts beside a file.
        folders[:] = [name for name in folders if not name.startswith(".")]
        found = (Path(folder, name) for name in names if not name.startswith("."))
        files += [file for file in found if suffix_of(file) in SUFFIXES]
    if not files:
        raise InputError(f"{path}: holds no {', '.join(SUFFIXES)} file")
    return sorted(files)


def strictly(found: Iterable[Any]) -> Iterator[Any]:
    """Raise the first error among what a reader yields."""
    for one in found:
        if isinstance(one, InputError):
            raise one
        yield one


def _records(
    lines: Iterable[str], name: str, encoding: str
) -> Iterator[tuple[str, Record] | InputError]:
    for number, line in enumerate(lines, 1):
        place = f"{name}:{number}"
        try:
            if line.strip():
                check_decoded(line, place, encoding)
                yield place, _parse_json(line, place)
        except InputError as error:
            yield error


def _parse_json(line: str, place: str) -> Record:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(f"{place}: not valid JSON: {error.msg}, column {error.colno}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{place}: not readable JSON: {error}") from error
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected a JSON object, with one record to a line")
    return record


def _read_docbin(file: IO[bytes], name: str) -> Iterator[Item]:
    try:
        stored = DocBin().from_bytes(file.read())
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{name}: not a DocBin, or a damaged one") from error
    for number, doc in enumerate(stored.get_docs(Vocab()), 1):
        # The value of the extension NAME has the key ("._.", NAME, None, None).
        fields = {
            key if isinstance(key, str) else key[1]: value
            for key, value in doc.user_data.items()
            if isinstance(key, str) or (isinstance(key, tuple) and key[2:] == (None, None))
        }
        yield Item(f"{name}:{number}", doc.text, fields, doc.to_bytes())


def _spelt_as(record: Record, name: str, place: str) -> Record:
    """Give a field that differs from `name` only in case that name."""
    alike = [] if name in record else [key for key in record if key.casefold() == name.casefold()]
    if len(alike) > 1:
        raise InputError(f"{place}: both {alike[0]!r} and {alike[1]!r}; name one with --text-field")
    return (
        {name if key in alike else key: value for key, value in record.items()} if alike else record
    )


def _text_of(record: Record, name: str, place: str) -> str:
    if name not in record:
        raise InputError(
            f"{place}: no field {name!r}; name one of {list(record)[:20]} with --text-field"
        )
    if not isinstance(text := record[name], str):
        shown = json.dumps(text, default=str)[:40]
        raise InputError(f"{place}: the field {name!r} is {shown}, not a string")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{place}: the text holds half of a surrogate pair") from error
    return text


def _format_of(path: Path) -> InputFormat:
    suffix = suffix_of(path)
    if suffix and suffix not in SUFFIXES:
        raise InputError(f"{path}: cannot read {suffix}; say what it holds with --input-format")
    return SUFFIXES.get(suffix, InputFormat.TEXT)
