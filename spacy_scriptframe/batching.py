"""Cut a stream into batches without reading ahead."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batched(
    items: Iterable[T],
    count: int,
    size: int,
    size_of: Callable[[T], int],
    hurry: Callable[[], bool] | None = None,
) -> Iterator[list[T]]:
    """End a batch at `count` items, once their sizes reach `size`, or when `hurry` says so."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if len(batch) >= count or total >= size or (hurry and hurry()):
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
