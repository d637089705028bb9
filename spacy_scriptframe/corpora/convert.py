"""Turn the fetched corpora and the project's labels into the files that training reads."""

import re
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path

from ..io.writing import write_docbin, write_jsonl
from ..loading import blank
from ..records import Record, places
from .framenet import read_framenet, split_of_document
from .kicktionary import SPLITS, read_kicktionary, split_of
from .labels import read_labels, text_hash, with_human_frames
from .texts import read_passages

# Two texts that share this many words in a row count as one, when one of them is held out.
SHARED_WORDS = 10


def convert_kicktionary(xml: Path, output: Path) -> Counter[str]:
    """Write train, dev and test, and give counts of what was merged, repaired and skipped."""
    corpus = read_kicktionary(xml)
    nlp = blank()
    for record in corpus.records:
        doc = nlp.make_doc(record["text"])
        cut = sum(doc.char_span(p["start"], p["end"]) is None for p in places(record))
        corpus.report["repaired: spans inside a token, which was split for them"] += cut
    for split in SPLITS:
        records = [record for record in corpus.records if split_of(record["text"]) == split]
        _write(output, split, records, corpus.report)
    return corpus.report


def convert_framenet(release: Path, output: Path) -> Counter[str]:
    """Write FrameNet's full text, by the usual split."""
    report = Counter[str]()
    records = list(read_framenet(release, report))
    for split in SPLITS:
        chosen = [r for r in records if split_of_document(r["document"]) == split]
        _write(output, split, chosen, report)
    return report


def convert_labels(xml: Path, downloads: Path, labels: list[Path], output: Path) -> Counter[str]:
    """Write the model-labelled sets and the unlabelled text, with nothing held out in training.

    A record is for training only if its `split` says so. The others go to `output/eval`.
    """
    corpus, report = read_kicktionary(xml), Counter[str]()
    human = {record["text"]: record for record in corpus.records}
    passages = {passage.text: passage for passage in read_passages(downloads)}
    texts = {text_hash(text): text for text in (*human, *passages)}
    train: dict[str, list[Record]] = defaultdict(list)
    dev: dict[str, list[Record]] = defaultdict(list)
    for path in (file for folder in labels for file in sorted(folder.glob("*.jsonl"))):
        for record in read_labels(path, texts, corpus):
            if record.get("split") != "train":
                dev[path.stem].append(record)
            elif record["text"] in human:
                train[path.stem].append(with_human_frames(record, human[record["text"]]["frames"]))
            else:
                train[path.stem].append(record)
    dev_records = list(chain(*dev.values()))
    held_out = HeldOut([*dev_records, *(r for t, r in human.items() if split_of(t) != "train")])

    own_split = {text: record for text, record in human.items() if split_of(text) == "train"}
    labelled = {record["text"] for record in chain(*train.values())}
    train["partial"] = [record for text, record in own_split.items() if text not in labelled]
    for text, passage in passages.items():
        if passage.source == "pud":
            train["plain"].append({**passage._asdict(), "frames": []})
        elif text not in labelled:
            train[f"unlabelled/{passage.source}"].append(passage._asdict())
    for name, records in train.items():
        # Kicktionary's own split stands as it is, whatever phrases its sentences share.
        kept = [r for r in records if r["text"] in own_split or not held_out.covers(r)]
        report["skipped: texts that repeat a held-out text or share its match"] += len(
            records
        ) - len(kept)
        _write(output, name, kept, report, docbin=False)
    for name, records in dev.items():
        _write(output, f"eval/{name}", records, report, docbin=False)
    # What `spacy train` reports on.
    progress = [r for r in dev_records if "split" in r] + [
        r for t, r in human.items() if split_of(t) == "dev"
    ]
    write_docbin(output / "all_dev.spacy", blank(), progress)
    return report


class HeldOut:
    """Tells whether a record is from a held-out document, or repeats a held-out text's words."""

    def __init__(self, records: list[Record]) -> None:
        self._documents = {record["document"] for record in records if "document" in record}
        self._runs = {run for record in records for run in _runs_of(record["text"])}

    def covers(self, record: Record) -> bool:
        repeats = not self._runs.isdisjoint(_runs_of(record["text"]))
        return repeats or record.get("document") in self._documents


def _runs_of(text: str) -> set[tuple[str, ...]]:
    words = tuple(re.findall(r"\w+", text.lower()))
    return {words[i : i + SHARED_WORDS] for i in range(max(1, len(words) - SHARED_WORDS + 1))}


def _write(
    folder: Path, name: str, records: list[Record], report: Counter[str], docbin: bool = True
) -> None:
    write_jsonl(folder / f"{name}.jsonl", records)
    if docbin:
        write_docbin(folder / f"{name}.spacy", blank(), records)
    report[f"wrote: {name} texts"] = len(records)
    report[f"wrote: {name} frames"] = sum(len(record.get("frames", ())) for record in records)
