"""The table of piece embeddings, at eight or four bits a value."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

# For 16 even levels, this step in standard deviations gives a Gaussian the least squared error.
FOUR_BIT_STEP = 0.335


class Embeddings(NamedTuple):
    """Shapes: V pieces, D values for each, N values packed into one byte."""

    codes: NDArray
    """(V, D / N) bytes"""
    levels: NDArray
    """(256, N): what each byte stands for"""
    scales: NDArray
    """(V, 1)"""
    mean: NDArray
    """(D,)"""

    @classmethod
    def quantize(cls, table: NDArray, four_bits: bool) -> Self:
        mean = table.mean(axis=0)
        centred, byte = table - mean, np.arange(256)
        if four_bits:
            half, levels = 8, np.stack([byte // 16, byte % 16], axis=1)
            scales = centred.std(axis=1, keepdims=True) * FOUR_BIT_STEP
        else:
            half, levels = 128, byte[:, None]
            scales = np.abs(centred).max(axis=1, keepdims=True) / half
        steps = np.floor(centred / np.maximum(scales, 1e-12))
        codes = (steps + half).clip(0, 2 * half - 1).astype(np.uint8)
        if four_bits:
            codes = codes[:, ::2] * 16 + codes[:, 1::2]
        return cls(codes, (levels - half + 0.5).astype(np.float32), scales, mean)

    def look_up(self, ids: NDArray) -> NDArray:
        """Give the float32 vectors (P, D) of P pieces."""
        values = self.levels.take(self.codes[ids], axis=0).reshape(len(ids), -1)
        return values * self.scales[ids] + self.mean
