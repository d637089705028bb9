"""What the component hands to a network, and what it gets back. Events are known by position."""

from collections.abc import Sequence
from typing import NamedTuple

from ..annotations import CHAIN, Edges


class Thresholds(NamedTuple):
    """The least probability at which the inducer says…"""

    step: float = 0.5
    """…that an event belongs to a script."""
    same: float = 0.5
    """…that two events are one step."""
    free: float = 0.5
    """…that two steps may come in either order."""
    unreal: float = 0.5
    """…that a step did not happen."""


class Question(NamedTuple):
    """A main event, and the texts from which its script is to be made."""

    main_event: str
    candidates: Sequence[str]
    keep_all: bool = False
    first: int | None = None
    """A candidate that is known to start the script."""


class PlannedStep(NamedTuple):
    events: list[int]
    """The event that stands for the step, then those that say the same."""
    score: float = 1.0
    happened: bool = True


class Plan(NamedTuple):
    """A script, as predicted or as labelled."""

    main_event: str
    steps: list[PlannedStep]
    edges: Edges = CHAIN
