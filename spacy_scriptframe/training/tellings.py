"""Examples for the inducer: a stream of varied tellings to train on, and a set to score on."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .. import annotations
from ..corpora.scripts import script_record, steps_of
from ..errors import InputError
from ..io.reading import read_items, read_labelled
from ..records import Record, to_doc
from ..scripts.events import LINE
from ..scripts.sequence import closure, reduction
from .stream import read_sources

DROP_OPTIONAL, DROP_OTHER, KEEP_REPEAT = 0.4, 0.1, 0.3
# Of this many tellings of one main event the longest is drawn, as it has the most to teach.
DRAWS = 3
# Main events that stand together in a file tend to be alike, and so make hard distractors.
NEIGHBOURS = 4


class Tellings:
    """Draws a file by its share, then one of its main events, then one telling of that."""

    def __init__(self, folder: Path, shares: dict[str, float], vary: bool) -> None:
        self.folder, self.shares, self.vary = folder, shares, vary

    def __call__(self, nlp: Language) -> Iterator[Example]:
        sources, weights = [], []
        for name, records in read_sources(self.folder, self.shares).items():
            by_event = defaultdict(list)
            for record in records:
                if len(record.get("scripts", ())) != 1:
                    raise InputError(f"{self.folder}/{name}.jsonl: each record needs one script")
                by_event[record["scripts"][0]["main_event"]].append(record)
            sources.append(list(by_event.values()) if self.vary else [records])
            weights.append(self.shares[name])
        # spaCy seeds the global generator from the config.
        rng = random.Random(random.random())
        while True:
            [events] = rng.choices(sources, weights)
            start = rng.randrange(len(events))
            for i in range(start, start + NEIGHBOURS):
                drawn = rng.choices(events[i % len(events)], k=DRAWS)
                longest = max(drawn, key=lambda record: len(record["scripts"][0]["steps"]))
                yield example_of(nlp, _retold(longest, rng) if self.vary else drawn[0])


class Scored:
    """A file of scripts. With a `pool`, each is to be found among the lines of that file too."""

    def __init__(self, path: Path, pool: Path | None, limit: int) -> None:
        self.path, self.pool, self.limit = Path(path), pool, limit

    def __call__(self, nlp: Language) -> Iterator[Example]:
        pool = [item.text for item in read_items(Path(self.pool), lines=True)] if self.pool else []
        for record in islice(read_labelled(self.path), self.limit or None):
            own = set(steps_of(record)) if pool else set()
            text = "\n".join([record["text"], *(line for line in pool if line not in own)])
            yield example_of(nlp, {**record, "text": text})


def example_of(nlp: Language, record: Record) -> Example:
    """Make an example whose predicted Doc has the main event, which is the inducer's input."""
    reference = to_doc(nlp, record)
    words, spaces = [t.text for t in reference], [bool(t.whitespace_) for t in reference]
    predicted = Doc(nlp.vocab, words, spaces)
    names = [record.get("main_event"), *(s["main_event"] for s in record.get("scripts", ()))]
    annotations.set_main_event(predicted, next(filter(None, names), None))
    return Example(predicted, reference)


def _retold(record: Record, rng: random.Random) -> Record:
    """Choose among a script's wordings, and leave out some steps as tellers do."""
    script, text = record["scripts"][0], record["text"]
    steps = script["steps"]
    if not any("repeats" in step for step in steps):
        return record
    kept, wordings, used = [], [], set()
    for i, step in enumerate(steps):
        texts = [text[p["start"] : p["end"]] for p in (step, *step.get("repeats", ()))]
        used.update(texts)
        if rng.random() > (DROP_OPTIONAL if step.get("optional") else DROP_OTHER):
            kept.append(i)
            wordings.append(rng.sample(texts, min(len(texts), 1 + (rng.random() < KEEP_REPEAT))))
    others = [line for line in LINE.findall(text) if line not in used]
    retold = script_record(script["main_event"], wordings, others)
    retold["main_event"] = rng.choice(record.get("names", [script["main_event"]]))
    if "edges" in script:
        before = closure(len(steps), script["edges"])
        retold["scripts"][0]["edges"] = reduction(before[np.ix_(kept, kept)])
    return retold
