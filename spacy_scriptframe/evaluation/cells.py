"""The cells of the docs' tables."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

Metrics = dict[str, Any]
Rows = Iterator[list[str]]


def cell(metrics: Metrics, path: str, interval: bool = False, percent: bool = False) -> str:
    """Show the figure at a path of keys that are separated by spaces."""
    found: Any = reduce(lambda part, key: part.get(key, {}), path.split(), metrics)
    if found == {}:
        return "–"
    value, *edges = found if isinstance(found, list) else [found]
    if percent:
        shown, around = f"{100 * value:.1f}", "–".join(f"{100 * edge:.0f}" for edge in edges)
    else:
        shown, around = f"{value:.3f}", "–".join(f"{edge:.2f}" for edge in edges)
    return f"{shown} ({around})" if interval else shown
