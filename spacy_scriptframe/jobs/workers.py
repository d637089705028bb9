"""Turn batches into output, in order, in this process or in several."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import NamedTuple

from ..errors import InputError
from ..io.reading import Item
from .formats import Format
from .parser import Parser

# Worker processes only pay for their start on more batches than this.
FEW_BATCHES = 3

Batch = list[Item | InputError]


class Done(NamedTuple):
    chunks: list[bytes]
    faults: list[str]


class Job(NamedTuple):
    parser: Parser
    output_format: Format

    def __call__(self, batch: Batch) -> Done:
        """Give the output of a batch's good documents, and what is wrong with the others."""
        items = [item for item in batch if isinstance(item, Item)]
        faults = [str(item) for item in batch if isinstance(item, InputError)]
        try:
            return Done([self._chunk(items)] if items else [], faults)
        except InputError as error:
            if len(batch) == 1:
                return Done([], [f"{items[0].place}: {error}"])
        chunks, each = zip(*(self([item]) for item in batch), strict=True)
        return Done(list(chain(*chunks)), list(chain(*each)))

    def _chunk(self, items: list[Item]) -> bytes:
        with self.parser.docs(items) as docs:
            try:
                return self.output_format.chunk(list(zip(items, docs, strict=True)))
            except UnicodeEncodeError as error:
                raise InputError("a field holds half of a surrogate pair") from error


def results(job: Job, batches: Iterable[Batch], processes: int) -> Generator[Done, None, None]:
    """Yield each batch's result. Only a few batches are read ahead."""
    batches = iter(batches)
    ahead = list(islice(batches, FEW_BATCHES + 1)) if processes > 1 else []
    if len(ahead) <= FEW_BATCHES:
        yield from (job(batch) for batch in chain(ahead, batches))
        return
    # A forked worker shares the weights, as long as the collector does not write to their pages.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    gc.freeze()
    pool = ProcessPoolExecutor(processes, context, _start_worker, (job,))
    waiting: deque[Future[Done]] = deque()
    try:
        for batch in chain(ahead, batches):
            waiting.append(pool.submit(_work, batch))
            if len(waiting) > 2 * processes:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool as error:
        raise OSError("a worker process was killed; try fewer with --processes") from error
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


_job: Job


def _start_worker(job: Job) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _work(batch: Batch) -> Done:
    return _job(batch)
