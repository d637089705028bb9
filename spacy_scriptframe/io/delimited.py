"""Read CSV and TSV as people save them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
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

Line = tuple[int, str]
Row = list[str] | None
"""None is a row whose quotation marks make no sense."""


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    spaced: bool
    """Whether a space follows each delimiter."""

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.spaced, strict=True
        )


def read_table(
    lines: Iterator[str], name: str, text_field: str, encoding: str
) -> Iterator[tuple[str, Record] | InputError]:
    """Yield each row below the header with its place, or what is wrong with it."""
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    numbered = enumerate(lines, 1)
    if not (header := _find_header(numbered, name, text_field, encoding)):
        return
    names, spelt = header.names, sorted(map(str.casefold, header.names))
    for number, row in _rows(numbered, header):
        place = f"{name}:{number}"
        try:
            if row is None:
                raise InputError(f"{place}: a quotation mark opens or closes no cell; double it")
            if sorted(cell.strip().casefold() for cell in row) == spelt:
                # Files that were joined end to end each have their header.
                names = [cell.strip() for cell in row]
            elif "".join(row).strip():
                check_decoded("".join(row), place, encoding)
                yield place, _record(names, row, text_field, place)
        except InputError as error:
            yield error


def _record(names: list[str], row: list[str], text_field: str, place: str) -> Record:
    needed = [name.casefold() for name in names].index(text_field.casefold()) + 1
    # Nameless columns straight after the text would take in what an unquoted comma cut off.
    width = len(names) if any(names[needed:]) else needed
    if len(row) < needed or "".join(row[width:]).strip():
        raise InputError(
            f"{place}: the row has {len(row)} cells and the header {width}; "
            "a text with a delimiter or a line break in it needs quotes"
        )
    cells = enumerate(zip(names, chain(row, repeat("")), strict=False), 1)
    return {name or f"column {i}": cell for i, (name, cell) in cells if name or cell}


def _find_header(lines: Iterator[Line], name: str, text_field: str, encoding: str) -> Header | None:
    """The header is the first line that some delimiter splits so that it has the text column."""

    def names(delimiter: str, texts: Iterable[str]) -> list[str]:
        cells = next(csv.reader(texts, delimiter=delimiter, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    first = None
    for number, line in islice(((n, line) for n, line in lines if line.strip()), HEADER_WITHIN):
        check_decoded(line, f"{name}:{number}", encoding)
        first = first or line.strip()
        splits = {delimiter: names(delimiter, [line]) for delimiter in DELIMITERS}
        for delimiter in sorted(splits, key=lambda d: -len(splits[d])):
            if text_field.casefold() in map(str.casefold, splits[delimiter]):
                # A name may be wrapped onto further lines.
                found = names(delimiter, chain([line], (text for _, text in islice(lines, 10))))
                if twice := [n for n, count in Counter(found).items() if n and count > 1]:
                    raise InputError(f"{name}:{number}: two columns are named {twice[0]!r}")
                spaced = f"{delimiter} " in line
                return Header(found, delimiter if len(found) > 1 else NO_DELIMITER, spaced)
    if first is None:
        return None
    raise InputError(
        f"{name}: no column {text_field!r}; name the right one with --text-field. "
        f"The file starts with: {first[:80]}"
    )


def _rows(lines: Iterator[Line], header: Header) -> Iterator[tuple[int, Row]]:
    """Yield each row with its first line's number. A stray quote spoils no row but its own."""
    taken: list[Line] = []

    def feed(again: list[Line]) -> Iterator[str]:
        for line in chain(again, lines):
            taken.append(line)
            yield line[1]

    again: list[Line] = []
    while True:
        try:
            for row in header.reader(feed(again)):
                # In TSV, speech that runs over several rows is likelier than a tab in a cell.
                rows = all(text.count("\t") == len(row) - 1 for _, text in taken)
                if (len(taken) > 1 and header.delimiter == "\t" and rows) or taken == again:
                    yield from ((number, _alone(text, header)) for number, text in taken)
                else:
                    yield taken[0][0], row
                taken.clear()
            return
        except csv.Error:
            # The quote that ended the runaway cell may itself open a sound one.
            again = taken[1:][-1:]
            yield from ((n, _alone(text, header)) for n, text in taken[: len(taken) - len(again)])
            taken.clear()


def _alone(line: str, header: Header) -> Row:
    """Read a line as a whole row. A typed file quotes speech, not cells: "Goal," he said."""
    if line.count('"') % 2 and header.delimiter not in ("\t", NO_DELIMITER):
        return None
    try:
        return next(header.reader([line]))
    except csv.Error:
        cells = line.rstrip("\r\n").split(header.delimiter)
        return cells if len(cells) == len(header.names) else None
