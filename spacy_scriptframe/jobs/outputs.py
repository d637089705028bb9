"""Where a run's chunks go: straight to a stream, or to a file by way of a journal."""

import gzip
import os
import shutil
import struct
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

from ..display.table import ESCAPES
from ..errors import InputError
from ..io.journal import Journal, State
from ..io.lines import STDIN, is_gzipped
from .formats import Format

LENGTH = struct.Struct(">Q")
AT_A_TERMINAL = {code: text for code, text in ESCAPES.items() if chr(code) not in "\n\t"}


class Terminal:
    """Spells out the control codes in what is written to it."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.flush = file, file.flush

    def write(self, data: bytes) -> None:
        self.file.write(data.decode().replace("\r\n", "\n").translate(AT_A_TERMINAL).encode())


class StreamOutput:
    state = State()

    def __init__(self, file: IO[bytes], spool: IO[bytes], output_format: Format) -> None:
        if file.isatty() and output_format.binary:
            raise InputError("this format is not text; name a file with -o")
        self.file: Any = Terminal(file) if file.isatty() else file
        self.spool, self.format = spool, output_format
        self.file.write(output_format.head)

    def add(self, chunks: list[bytes], state: State) -> None:
        (self.spool if self.format.assemble else self.file).write(_framed(chunks, self.format))
        self.file.flush()

    def finish(self) -> None:
        if self.format.assemble:
            self.format.assemble(partial(_unframed, self.spool), self.file)
        self.file.write(self.format.tail)
        self.file.flush()

    def abandon(self) -> None:
        """What is written stays written."""


class FileOutput:
    """The file appears only when it is complete."""

    def __init__(self, path: Path, journal: Journal, output_format: Format) -> None:
        self.path, self.journal, self.format = path, journal, output_format
        self.abandon = journal.forget

    @property
    def state(self) -> State:
        return self.journal.state

    def add(self, chunks: list[bytes], state: State) -> None:
        self.journal.add(_framed(chunks, self.format), state)

    def finish(self) -> None:
        journal, own = self.journal, self.format
        if not (own.assemble or own.head or is_gzipped(self.path)):
            journal.file.close()
            journal.path.replace(self.path)
            journal.forget()
            return
        # A fixed name, so that what a killed run left of it is used again and not left behind.
        draft = journal.path.with_name(f"{journal.path.name}.whole")
        draft.unlink(missing_ok=True)
        draft.touch(journal.path.stat().st_mode, exist_ok=False)
        try:
            with draft.open("wb") as raw, _zipping(raw, self.path) as file:
                file.write(own.head)
                if own.assemble:
                    own.assemble(partial(_unframed, journal.file), file)
                else:
                    journal.file.seek(0)
                    shutil.copyfileobj(journal.file, file)
                file.write(own.tail)
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)
        journal.forget()


@contextmanager
def open_output(
    path: Path | None, output_format: Format, resume: bool, overwrite: bool
) -> Iterator[StreamOutput | FileOutput]:
    with ExitStack() as stack:
        if path and path != STDIN and (path.is_file() or not path.exists()):
            journal = stack.enter_context(Journal(path.resolve(), resume, overwrite))
            yield FileOutput(path.resolve(), journal, output_format)
            return
        if resume:
            raise InputError("--resume needs a file to write: name one with -o")
        # A device or a pipe is written to, never replaced.
        file = stack.enter_context(path.open("wb")) if path and path != STDIN else sys.stdout.buffer
        spool = stack.enter_context(tempfile.SpooledTemporaryFile(1_000_000))
        try:
            yield StreamOutput(file, spool, output_format)
        except BrokenPipeError:
            # The reader, such as `head`, has all that it wants. Python flushes once more on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())
            raise SystemExit from None


def _zipping(file: IO[bytes], path: Path) -> AbstractContextManager[Any]:
    return gzip.GzipFile("", "wb", 6, file, mtime=0) if is_gzipped(path) else nullcontext(file)


def _framed(chunks: list[bytes], output_format: Format) -> bytes:
    return b"".join(LENGTH.pack(len(c)) + c if output_format.assemble else c for c in chunks)


def _unframed(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while length := file.read(LENGTH.size):
        yield file.read(*LENGTH.unpack(length))
