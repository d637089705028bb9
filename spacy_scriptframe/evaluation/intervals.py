"""Bootstrap intervals."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000


def draws(items: int) -> NDArray:
    """Say how often each item is drawn in each resample (RESAMPLES, items)."""
    return np.random.default_rng(0).multinomial(items, [1 / items] * items, RESAMPLES)


def with_interval(value: float, samples: Sequence[float] | NDArray) -> list[float]:
    """Give a value, then the edges of its 95% interval."""
    return [round(float(x), 4) for x in (value, *np.quantile(samples, [0.025, 0.975]))]


def mean(values: Sequence[float]) -> list[float]:
    return with_interval(float(np.mean(values)), draws(len(values)) @ values / len(values))
