"""Stack arrays of different sizes into one torch tensor."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray


def pad(arrays: Sequence[NDArray], device: torch.device, value: int = 0) -> torch.Tensor:
    """Stack arrays along a new first axis, padding the end of each other axis."""
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    padded = np.full((len(arrays), *shape), value, dtype=arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded).to(device)
