"""Open files and standard input, gzipped or not, and read them as lines of text."""

import codecs
import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..errors import InputError

STDIN = Path("-")
MAX_LINE = 20_000_000


def name_of(path: Path) -> str:
    return "<stdin>" if path == STDIN else str(path)


def suffix_of(path: Path) -> str:
    """The suffix that says what a file holds: that of `a.CSV.gz` is `.csv`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stdin_status() -> os.stat_result | None:
    """That of the file that standard input is redirected from, if it is."""
    try:
        status = os.fstat(sys.stdin.fileno())
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Give a file's bytes as they are stored. A fault while it is open is named after it."""
    try:
        if path == STDIN:
            yield sys.stdin.buffer
        else:
            with path.open("rb") as file:
                yield file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short: {error}"
        raise InputError(f"{name_of(path)}: {cause}") from error


def unzipped(path: Path, file: IO[bytes]) -> Any:
    return gzip.GzipFile(fileobj=file) if is_gzipped(path) else file


def read_lines(file: IO[bytes], name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Yield lines with their endings. `check_decoded` finds bytes that the encoding lacks."""
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="")
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise InputError(
                    f"{name}:{number}: the line is past the limit of {MAX_LINE:,} characters; "
                    "the rest of the file is not read"
                )
            # UTF-16 decodes as UTF-8 or as a code page, but is then full of these.
            if number == 1 and "\0" in line:
                raise InputError(
                    f"{name}:{number}: holds NUL bytes, so {_advice(encoding, 'utf-16')}"
                )
            # Files that were joined end to end have a byte-order mark in the middle too.
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"{name}: {_advice(encoding, 'cp1252')}") from error
    finally:
        if not file.closed:
            text.detach()


def check_decoded(text: str, place: str, encoding: str) -> None:
    if "\0" in text:
        raise InputError(f"{place}: holds NUL bytes, which are not text")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{place}: {_advice(encoding, 'cp1252')}") from error


def check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise InputError(f"{encoding!r} is not the name of a text encoding") from error


def _advice(encoding: str, example: str) -> str:
    wrong = codecs.lookup(encoding).name.upper()
    return f"not {wrong}; name the file's encoding with --encoding, such as {example}"
