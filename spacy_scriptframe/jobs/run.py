"""A whole run: read, parse and write in batches, report bad records, and go on after a stop."""

import hashlib
import os
import select
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

from tqdm import tqdm

from ..batching import batched
from ..display.table import printable
from ..errors import InputError
from ..io.journal import State
from ..io.reading import Item, Source
from .outputs import FileOutput, StreamOutput
from .workers import Batch, Job, results

# A batch ends at either limit, so that memory stays flat for short and long documents alike.
BATCH_DOCUMENTS = 256
BATCH_CHARACTERS = 40_000


class Position:
    """How far the input has been read, and a hash of what it held."""

    def __init__(self, settings: object) -> None:
        self.records, self._hash = 0, hashlib.sha256(repr(settings).encode())

    def passing(self, items: Iterable[Item | InputError]) -> Iterator[Item | InputError]:
        for item in items:
            held = (
                [(i.text, i.fields) for i in item.entries or [item]]
                if isinstance(item, Item)
                else None
            )
            self._hash.update(ascii(held).encode())
            self.records += 1
            yield item

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()


def run(
    job: Job,
    source: Source,
    items: Iterable[Item | InputError],
    output: StreamOutput | FileOutput,
    settings: object,
    processes: int,
) -> int:
    """Give the number of bad records. `settings` must be the same for a run to be resumed."""
    position, state = Position(settings), output.state
    items = position.passing(items)
    for item in islice(items, state.records):
        if isinstance(item, InputError):
            _report(str(item))
    if state.records and position.digest != state.digest:
        raise InputError(
            "the input or the settings are not those of the unfinished run; "
            "start again with --overwrite in place of --resume"
        )
    ends: deque[tuple[int, str, int]] = deque()

    def noted(batch: Batch) -> Batch:
        ends.append((position.records, position.digest, source.bytes_read))
        return batch

    # A live ticker's line is parsed as it comes.
    hurry = _stdin_is_idle if source.is_live else None
    batches = map(noted, batched(items, BATCH_DOCUMENTS, BATCH_CHARACTERS, _characters, hurry))
    faults, records = state.faults, state.records
    # The bar would run through results that go to the same terminal.
    hidden = isinstance(output, StreamOutput) and sys.stdout.isatty()
    sized = {"total": source.size, "unit": "B", "initial": source.bytes_read}
    with (
        tqdm(disable=hidden or None, unit_scale=True, **(sized if source.size else {})) as bar,
        closing(results(job, batches, processes)) as finished,
    ):
        for done in finished:
            records, digest, bytes_read = ends.popleft()
            faults += len(done.faults)
            for fault in done.faults:
                _report(fault)
            output.add(done.chunks, State(0, records, digest, faults))
            bar.update((bytes_read if source.size else records) - bar.n)
    if faults and faults == records:
        # An output with nothing in it would pass for that of an empty input.
        output.abandon()
    else:
        output.finish()
    return faults


def _report(fault: str) -> None:
    tqdm.write(f"scriptframe: {printable(fault)}", file=sys.stderr)


def _characters(item: Item | InputError) -> int:
    return len(item.text) if isinstance(item, Item) else 0


def _stdin_is_idle() -> bool:
    return os.name == "posix" and not select.select([0], [], [], 0)[0]
