"""The inducer's way with a passage network: its events and their vectors are the tagger's."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ... import annotations
from ...annotations import Frame, Script
from ...errors import InputError
from ...records import to_record
from ..events import Event, to_script
from ..task import Thresholds
from .decoding import decode
from .gold import Gold, gold_for, labels_from
from .plays import Labels, Play, spans_of_windows, to_play, to_window

if TYPE_CHECKING:
    from ...frames.component import FrameTagger

# Training keeps what an exported tagger made of this many words, at about 1 KB each.
REMEMBERED_WORDS = 2_000_000


def initialize(
    model: Model, tagger: "FrameTagger", examples: Iterable[Example], labels: dict[str, Any] | None
) -> dict[str, list[str]]:
    """Build the network, and give its labels."""
    if any("listener" in node.name for node in tagger.model.walk()):
        raise InputError("a passage network needs a tagger with its own tok2vec, not a listener")
    labelled = (eg.reference for eg in examples if annotations.SCRIPTS in eg.reference.spans)
    labels = labels or labels_from(map(to_record, labelled))
    roles = sorted({role for own in tagger.ontology.roles for role in own})
    state = {**labels, "frames": list(tagger.labels), "roles": roles}
    [reading] = tagger.read([Doc(tagger.vocab, ["a"])])
    sizes = {name: len(state[name]) for name in ("frames", "roles", "outcomes")}
    model.initialize(Y={"inputs": reading.states[0][1].shape[1], **sizes})
    return state


class PassageFinder:
    def __init__(self, model: Model, tagger: "FrameTagger", state: dict[str, list[str]]) -> None:
        self.model, self.tagger, self.labels = model, tagger, Labels(**state)
        self._remembered: dict[str, tuple[list[Frame], Play | None]] = {}
        self._room = REMEMBERED_WORDS

    def find(self, docs: list[Doc], thresholds: Thresholds) -> list[list[Script]]:
        plays = [to_play(reading, self.labels) for reading in self.tagger.read(docs)]
        windows = [
            [to_window(play, seen) for seen, _ in spans_of_windows(len(frames))] if play else []
            for frames, play in plays
        ]
        verdicts = iter(self.model.predict([window for own in windows for window in own]))
        found = []
        for (frames, _), own in zip(plays, windows, strict=True):
            names, events = [f.name for f in frames], [Event(f.target[0], "", f) for f in frames]
            plans = decode(names, islice(verdicts, len(own)), self.labels.outcomes, thresholds)
            found.append([to_script(plan, events) for plan in plans])
        return found

    def lessons(self, examples: list[Example]) -> list[tuple[Play, Gold]]:
        """Label the events that the tagger finds, which are what the network will be given."""
        labelled = [eg for eg in examples if annotations.SCRIPTS in eg.reference.spans]
        new = {eg.text: eg.predicted for eg in labelled if eg.text not in self._remembered}
        docs = list(self.tagger.pipe(doc.copy() for doc in new.values()))
        plays = {}
        for text, reading in zip(new, self.tagger.read(docs), strict=True):
            frames, play = to_play(reading, self.labels)
            plays[text] = frames, play and play._replace(states=play.states.astype(np.float16))
            self._room -= len(new[text])
        # A torch tagger may be learning too, and then reads a text differently each time.
        if "learn" not in self.tagger.model.attrs and self._room > 0:
            self._remembered |= plays
        lessons = []
        for example in labelled:
            frames, play = plays.get(example.text) or self._remembered[example.text]
            if play:
                lessons.append((play, gold_for(example.reference, frames, self.labels)))
        return lessons
