"""Time both inducers, each beside its peer in one run: python benchmarks/inducers.py

It reads corpus/, so run `spacy project run convert` and `script-corpus` first.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from spacy.language import Language
from spacy.util import minibatch

import spacy_scriptframe
from spacy_scriptframe import induce
from spacy_scriptframe.corpora.scripts import steps_of
from spacy_scriptframe.io.reading import read_labelled
from spacy_scriptframe.loading import inducer_of

CORPUS = Path(__file__).parent.parent / "corpus"
POOL = CORPUS / "scripts/test_pool.txt"
EVENTS = ("make soup", "wrap a gift", "get the newspaper")
LARGE_POOL, SENTENCES, ROUNDS = 13_560, 512, 7


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def as_doc(nlp: Language, pool: list[str], main_event: str) -> None:
    doc = nlp.make_doc("\n".join(pool))
    doc._.main_event = main_event
    nlp(doc)


def command(main_event: str) -> None:
    arguments = ["-m", "spacy_scriptframe", "induce", main_event, "--candidates", str(POOL)]
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def time_scripts(probes: Language) -> list[list[str]]:
    nlp, pool = spacy_scriptframe.load("en_scripts"), POOL.read_text(encoding="utf-8").splitlines()
    scripts = read_labelled(CORPUS / "scripts/proscript.jsonl")
    large = list(dict.fromkeys(step for s in scripts for step in steps_of(s)))[:LARGE_POOL]

    def fresh(candidates: list[str], main_event: str) -> None:
        inducer_of(nlp).model.attrs["graphs"].cache.clear()
        induce(main_event, candidates, nlp=nlp)

    def by_probes(mixed_precision: bool, main_event: str) -> None:
        inducer_of(probes).model.attrs["mixed_precision"] = mixed_precision
        induce(main_event, pool, nlp=probes)

    def timed(run: Callable[[str], object], events: tuple[str, ...] = EVENTS) -> float:
        return median(seconds(partial(run, main_event)) for main_event in events)

    peers = {
        "The probes, float32": timed(partial(by_probes, False), EVENTS[:1]),
        "The probes, bfloat16": timed(partial(by_probes, True)),
    }
    ours = {
        "`induce()`, a new pool": timed(partial(fresh, pool)),
        "`induce()`, the pool encoded": timed(partial(induce, candidates=pool, nlp=nlp)),
        "`nlp(doc)`, the pool encoded": timed(partial(as_doc, nlp, pool)),
        "`scriptframe induce`, with start-up": timed(command, EVENTS[:1]),
    }
    others = {
        "`induce()`, 8 new candidates": timed(partial(fresh, pool[:8])),
        f"`induce()`, {len(large):,} new candidates": timed(partial(fresh, large), EVENTS[:1]),
    }
    rows = [[f"One script from {len(pool):,} candidates", "Seconds", "× float32", "× bfloat16"]]
    for name, taken in (peers | ours | others).items():
        ratios = (f"{peer / taken:,.0f}" if name in ours else "" for peer in peers.values())
        rows.append([name, f"{taken:.3g}", *ratios])
    return rows


def time_passages() -> list[list[str]]:
    both = spacy_scriptframe.load()
    tagger = spacy_scriptframe.load(exclude=["script_inducer"])
    lines = [record["text"] for record in islice(read_labelled(CORPUS / "test.jsonl"), SENTENCES)]
    shapes = {"One-line texts": lines, "Whole reports": list(map(" ".join, minibatch(lines, 25)))}

    def added(texts: list[str]) -> float:
        without, with_ = (seconds(partial(list, nlp.pipe(texts))) for nlp in (tagger, both))
        return with_ / without - 1

    rows = [["Texts", "Time that the inducer adds to `nlp.pipe`"]]
    return rows + [
        [name, f"{median(added(texts) for _ in range(ROUNDS)):.1%}"]
        for name, texts in shapes.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probes", default="training/probes/finetuning/model-last")
    parser.add_argument("--output", type=Path, help="Also write the tables to this JSON file")
    arguments = parser.parse_args()
    tables = {
        "passages_speed": time_passages(),
        "scripts_speed": time_scripts(spacy_scriptframe.load(arguments.probes)),
    }
    for rows in tables.values():
        print(*map("\t".join, rows), sep="\n")
    if arguments.output:
        arguments.output.write_text(json.dumps({"tables": tables}) + "\n")


if __name__ == "__main__":
    main()
