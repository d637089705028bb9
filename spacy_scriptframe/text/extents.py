"""Find the words that a stretch of characters touches."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple


class Extents(NamedTuple):
    """The character offsets of words that are in order and do not overlap."""

    starts: list[int]
    ends: list[int]

    def under(self, start: int, end: int) -> range:
        """Give the words' positions. A stretch that cuts across a word takes all of it."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))
