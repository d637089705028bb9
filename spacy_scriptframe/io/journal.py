"""An output file that is written in steps, and can be taken up again after any of them.

`OUT.part` holds the work so far, and `OUT.part.state` says how much of that is sound.
"""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, Self

from ..errors import InputError

VERSION = 1


class State(NamedTuple):
    size: int = 0
    """The bytes of work."""
    records: int = 0
    """The records of the input that this work covers, bad ones too."""
    digest: str = ""
    """A hash of those records, and of the settings."""
    faults: int = 0
    """The bad records among them."""


class Journal:
    def __init__(self, output: Path, resume: bool, overwrite: bool) -> None:
        output.parent.mkdir(parents=True, exist_ok=True)
        self.path = output.with_name(f"{output.name}.part")
        self._state_path = output.with_name(f"{output.name}.part.state")
        if self.path.exists() and not (resume or overwrite):
            raise InputError(
                f"{self.path}: an unfinished run; go on with --resume, or start again with "
                "--overwrite"
            )
        # Work on a private file stays private.
        mode = output.stat().st_mode & 0o777 if output.exists() else 0o666
        flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
        self.file = open(os.open(self.path, flags, mode), "r+b", buffering=0)  # noqa: SIM115
        self._lock()
        self.state = self._saved_state() if resume else State()
        if not self.state.records:
            self._state_path.unlink(missing_ok=True)
        self.file.truncate(self.state.size)
        self.file.seek(self.state.size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.file.close()
        if not self.state.records:
            self.path.unlink(missing_ok=True)

    def add(self, data: bytes, state: State) -> None:
        """Append work, and only then say that it is there."""
        left = memoryview(data)
        while left:
            left = left[self.file.write(left) :]
        os.fsync(self.file.fileno())
        state = state._replace(size=self.file.tell())
        draft = self._state_path.with_suffix(".next")
        try:
            draft.write_text(json.dumps([VERSION, *state]))
            self.state = state
            draft.replace(self._state_path)
        finally:
            draft.unlink(missing_ok=True)

    def forget(self) -> None:
        """Let go of the work."""
        self._state_path.unlink(missing_ok=True)
        self.state = State()

    def _saved_state(self) -> State:
        try:
            version, *values = json.loads(self._state_path.read_bytes())
        except (FileNotFoundError, ValueError):
            return State()
        state = State(*values) if version == VERSION else State()
        return state if state.size <= self.path.stat().st_size else State()

    def _lock(self) -> None:
        if hasattr(os, "lockf"):
            try:
                os.lockf(self.file.fileno(), os.F_TLOCK, 0)
            except (BlockingIOError, PermissionError) as error:
                self.file.close()
                raise InputError(f"{self.path}: another run is writing it") from error
