"""Read CSV and TSV as people save them."""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import NamedTuple

from ..errors import InputError
from ..records import Record
from .lines import MAX_LINE, check_decoded

DELIMITERS = ",;\t|"
# For a file with one column, in which a comma is only a comma.
NO_DELIMITER = "\x1f"
# The header is looked for among this many lines that are not blank.
HEADER_WITHIN = 30

Lines = Iterator[tuple[int, str]]


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    spaced: bool
    """Whether a space follows each delimiter."""


def read_table(
    lines: Iterator[str], name: str, text_field: str, encoding: str
) -> Iterator[tuple[str, Record] | InputError]:
    """Yield each row below the header with its place, or what is wrong with it."""
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    numbered = enumerate(lines, 1)
    if not (header := _find_header(numbered, name, text_field, encoding)):
        return
    names = [cell.casefold() for cell in header.names]
    needed = names.index(text_field.casefold()) + 1
    for number, row in _rows(numbered, header):
        place = f"{name}:{number}"
        try:
            if row is None:
                raise InputError(f"{place}: a quotation mark opens a cell that none closes")
            # Files that were joined end to end repeat their header.
            if "".join(row).strip() and [cell.strip().casefold() for cell in row] != names:
                check_decoded("".join(row), place, encoding)
                if len(row) < needed or "".join(row[len(names) :]).strip():
                    raise InputError(
                        f"{place}: the row has {len(row)} cells and the header {len(names)}; "
                        f"a text with {header.delimiter!r} or a line break in it needs quotes"
                    )
                yield place, _record(header.names, row)
        except InputError as error:
            yield error


def _record(names: list[str], row: list[str]) -> Record:
    cells = enumerate(zip(names, chain(row, repeat("")), strict=False), 1)
    return {name or f"column {i}": cell for i, (name, cell) in cells if name or cell}


def _find_header(lines: Lines, name: str, text_field: str, encoding: str) -> Header | None:
    """The header is the first line that some delimiter splits so that it has the text column."""
    first = None
    for number, line in islice(((n, line) for n, line in lines if line.strip()), HEADER_WITHIN):
        check_decoded(line, f"{name}:{number}", encoding)
        first = first or line.strip()
        splits = {
            d: next(csv.reader([line], delimiter=d, skipinitialspace=True)) for d in DELIMITERS
        }
        for delimiter in sorted(splits, key=lambda d: -len(splits[d])):
            names = [cell.strip() for cell in splits[delimiter]]
            if text_field.casefold() in map(str.casefold, names):
                if twice := [n for n, count in Counter(names).items() if n and count > 1]:
                    raise InputError(f"{name}:{number}: two columns are named {twice[0]!r}")
                spaced = f"{delimiter} " in line
                return Header(names, delimiter if len(names) > 1 else NO_DELIMITER, spaced)
    if first is None:
        return None
    raise InputError(
        f"{name}: no column {text_field!r}; name the right one with --text-field. "
        f"The file starts with: {first[:80]}"
    )


def _rows(lines: Lines, header: Header) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each row with its first line's number. A stray quote spoils no row but its own."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> str | None:
        line = again.popleft() if again else next(lines, None)
        if line:
            taken.append(line)
        return line[1] if line else None

    while True:
        reader = csv.reader(
            iter(feed, None),
            delimiter=header.delimiter,
            skipinitialspace=header.spaced,
            strict=True,
        )
        try:
            for row in reader:
                yield taken[0][0], row
                taken.clear()
            return
        except csv.Error:
            (number, line), *rest = taken
            again.extendleft(reversed(rest))
            taken.clear()
            # A typed file quotes speech and not cells: "What a goal," he said.
            typed = line.count('"') % 2 == 0 or header.delimiter in ("\t", NO_DELIMITER)
            cells = line.rstrip("\r\n").split(header.delimiter)
            yield number, cells if typed and len(cells) == len(header.names) else None
