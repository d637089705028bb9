"""What the passage network reads of a Doc: the tagger's word vectors, its events and their roles.

Shapes: W words, E events, D the width of the tagger's vectors.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...annotations import Frame
from ...frames.readings import Reading

# The network sees this many events at one time, and judges pairs that are within reach.
WINDOW, REACH = 36, 10
# Words that it reads before a window's first event and after its last.
MARGIN = 40


class Labels:
    """Names by number. Frames and roles count from 1, and 0 is none or unknown.

    `things` are the frames that are never steps, and `outcomes` the main events.
    """

    def __init__(
        self, frames: list[str], roles: list[str], things: list[str], outcomes: list[str]
    ) -> None:
        self.frames = {name: i for i, name in enumerate(frames, 1)}
        self.roles = {name: i for i, name in enumerate(roles, 1)}
        self.things, self.outcomes = frozenset(things), outcomes


class Play(NamedTuple):
    states: NDArray
    """(W, D)"""
    marks: NDArray
    """(2, W): the frame whose target holds each word, and whether it starts a sentence"""
    places: NDArray
    """(3, E): each event's first word, last word and sentence"""
    roles: Sequence[Sequence[tuple[int, int, int, str]]]
    """Each event's roles: number, first word, end word, and the last word's text"""


class Window(NamedTuple):
    """The network's input. All but `ties` are as in a Play."""

    states: NDArray
    marks: NDArray
    places: NDArray
    ties: NDArray
    """(2, E, E): the role of i that holds j's target; and the one that names someone of j's"""


def to_play(reading: Reading, labels: Labels) -> tuple[list[Frame], Play | None]:
    """Give the frames that may be steps, and the Play of them if there are any."""
    events = [frame for frame in reading.frames if frame.name not in labels.things]
    if not (events and reading.states):
        return [], None
    tokens: list[int] = []
    words: list[str] = []
    starts = []
    for segment, _ in reading.states:
        if segment.owned.start == 0:
            starts.append(len(tokens))
        tokens += segment.tokens[segment.owned]
        words += segment.words[segment.owned]
    parts = [states[segment.owned] for segment, states in reading.states]

    def word(token: int) -> int:
        return min(bisect_left(tokens, token), len(tokens) - 1)

    marks = np.zeros((2, len(tokens)), np.int64)
    marks[1, starts] = 1
    for frame in reading.frames:
        for part in frame.target:
            marks[0, word(part.start) : word(part.end - 1) + 1] = labels.frames.get(frame.name, 0)
    firsts = [word(frame.target[0].start) for frame in events]
    lasts = [word(frame.target[-1].end - 1) for frame in events]
    roles = [
        [
            (labels.roles.get(role.name, 0), word(role.span.start), last + 1, _name(words, last))
            for role in frame.roles
            for last in [word(role.span.end - 1)]
        ]
        for frame in events
    ]
    places = np.array([firsts, lasts, [bisect_left(starts, first + 1) for first in firsts]])
    return events, Play(
        parts[0] if len(parts) == 1 else np.concatenate(parts), marks, places, roles
    )


def joined(plays: Sequence[Play]) -> Play:
    """Put plays one after the other, as if they were one text."""
    places, roles, words, sentences = [], [], 0, 0
    for play in plays:
        places.append(play.places + np.array([[words], [words], [sentences]]))
        roles += [[(n, a + words, b + words, w) for n, a, b, w in own] for own in play.roles]
        words, sentences = words + len(play.states), sentences + play.marks[1].sum()
    states, marks = [play.states for play in plays], [play.marks for play in plays]
    return Play(np.concatenate(states), np.hstack(marks), np.hstack(places), roles)


def spans_of_windows(events: int) -> Iterator[tuple[range, range]]:
    """Yield the events of each window, and those of them that it decides on.

    It decides on an event and on its pairs with earlier ones, so it reaches back to those.
    """
    done = 0
    while done < events:
        start = max(0, done - REACH)
        end = min(events, start + WINDOW)
        # What comes next may undo an event, so a window leaves its last few to the next.
        upto = end if end == events else end - 4
        yield range(start, end), range(done, upto)
        done = upto


def to_window(play: Play, events: range) -> Window:
    places = play.places[:, events.start : events.stop]
    firsts = places[0].tolist()
    ties = np.zeros((2, len(events), len(events)), np.int64)
    named: dict[str, list[tuple[int, int]]] = {}
    for i, own in enumerate(play.roles[events.start : events.stop]):
        for role, first, end, name in own:
            for j in range(bisect_left(firsts, first), bisect_left(firsts, end)):
                ties[0, i, j] = role
            for j, theirs in named.setdefault(name, []):
                ties[1, i, j], ties[1, j, i] = role, theirs
            named[name].append((i, role))
    start, end = max(0, firsts[0] - MARGIN), max(places[1].tolist()) + MARGIN
    if start:
        # Sentences are numbered by the starts that the window holds.
        passed = places[2, 0] - play.marks[1, start : firsts[0] + 1].sum()
        places = places - np.array([[start], [start], [passed]])
    return Window(play.states[start:end], play.marks[:, start:end], places, ties)


def _name(words: list[str], last: int) -> str:
    """The word by which two roles are known to name the same: the last that is not a clitic."""
    clitic = last and not words[last][0].isalnum()
    return words[last - 1 if clitic else last].lower()
