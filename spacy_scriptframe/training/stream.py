"""An endless stream of training examples, mixed from several files and varied on the way."""

import random
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from ..errors import InputError
from ..io.reading import read_labelled
from ..ontology import Ontology
from ..records import Record, to_doc
from ..scripts.passages.gold import labels_from
from .augment import Augmenter

BATCHES_SORTED_TOGETHER = 32
NEAR = 40


class Stream:
    """Draws from `folder/NAME.jsonl` in proportion to `shares[NAME]`, an epoch at a time.

    Each draw gives `alike` records that stand near each other in their file.
    """

    def __init__(
        self,
        folder: Path,
        shares: dict[str, float],
        augment: float,
        name_types: list[str],
        alike: int = 1,
    ) -> None:
        self.folder, self.shares, self.alike = folder, shares, alike
        self.augment, self.name_types = augment, name_types
        self._sources: dict[str, list[Record]] = {}

    def __call__(self, nlp: Language) -> Iterator[Example]:
        self._sources = self._sources or read_sources(self.folder, self.shares)
        # spaCy seeds the global generator from the config.
        rng = random.Random(random.random())
        epochs = [_epochs(records, self.alike, rng) for records in self._sources.values()]
        weights = [self.shares[name] for name in self._sources]
        records = chain.from_iterable(iter(lambda: next(rng.choices(epochs, weights)[0]), None))
        vary = Augmenter(chain(*self._sources.values()), self.augment, self.name_types, rng)
        for record in vary(records):
            yield Example(nlp.make_doc(record["text"]), to_doc(nlp, record))


class LengthBatcher:
    """Makes batches of `size` examples of like length, in random order."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __call__(self, examples: Iterable[Example]) -> Iterator[list[Example]]:
        for pool in minibatch(examples, self.size * BATCHES_SORTED_TOGETHER):
            batches = list(minibatch(sorted(pool, key=len), self.size))
            random.shuffle(batches)
            yield from batches


def read_ontology(folder: Path, shares: dict[str, float]) -> dict[str, Any]:
    """Learn the ontology from whole files; spaCy shows a component only the head of a stream."""
    return Ontology.from_records(chain(*read_sources(folder, shares).values())).frames


def read_outcomes(folder: Path, shares: dict[str, float]) -> dict[str, Any]:
    """Learn a passage network's labels in the same way."""
    return labels_from(chain(*read_sources(folder, shares).values()))


def read_sources(folder: Path, shares: dict[str, float]) -> dict[str, list[Record]]:
    paths = {name: Path(folder) / f"{name}.jsonl" for name, share in shares.items() if share > 0}
    sources = {name: list(read_labelled(path)) for name, path in paths.items()}
    for name, records in sources.items():
        if not records:
            raise InputError(f"{paths[name]}: holds no records")
    return sources


def _epochs(records: list[Record], alike: int, rng: random.Random) -> Iterator[list[Record]]:
    while True:
        for i in rng.sample(range(len(records)), len(records)):
            near = records[max(0, i - NEAR) : i] + records[i + 1 : i + NEAR]
            yield [records[i], *rng.sample(near, min(alike - 1, len(near)))]
