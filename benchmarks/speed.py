"""Time the shipped pipeline beside the baseline, in one run: python benchmarks/speed.py

The baseline is the bare xlm-roberta-base encoder. The pipeline is installed without torch, in a
new virtual environment unless --python names one. The text is Kicktionary's, so run
`spacy project run fetch` and `convert` first.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import torch
from spacy.util import minibatch
from transformers import AutoModel, AutoTokenizer

from spacy_scriptframe.io.reading import read_labelled
from spacy_scriptframe.io.writing import write_jsonl

ROOT = Path(__file__).parent.parent
BASELINE = "FacebookAI/xlm-roberta-base"
LANGUAGES = ("en", "de", "fr")
REPORT_SENTENCES = 25
# The baseline is slow at batch size 1, so single calls are timed on this many sentences.
SINGLE_CALLS = 200
LAUNCHES = 7


class Baseline:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(BASELINE)
        self.encoder = AutoModel.from_pretrained(BASELINE).eval()

    @torch.inference_mode()
    def seconds(self, sentences: list[str], batch_size: int) -> float:
        """Time the encoder alone: tokenizing is free, and batches are sorted by length."""
        ordered = sorted(sentences, key=lambda text: len(self.tokenizer(text).input_ids))
        batches = [
            self.tokenizer(batch, padding=True, return_tensors="pt")
            for batch in minibatch(ordered, batch_size)
        ]
        self.encoder(**batches[0])
        start = time.perf_counter()
        for batch in batches:
            self.encoder(**batch)
        return time.perf_counter() - start


def install(folder: Path) -> str:
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    python = str(folder / "venv/bin/python")
    subprocess.run([python, "-m", "pip", "install", "-q", ROOT], check=True)
    return python


def wall_seconds(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def in_worker(python: str, job: str, path: Path) -> Any:
    worker = Path(__file__).with_name("speed_worker.py")
    return json.loads(subprocess.check_output([python, worker, job, path]))


def time_language(
    python: str, baseline: Baseline, sentences: list[str], path: Path
) -> dict[str, tuple[float, float]]:
    """Give our words a second and the baseline's, for each interface and size of text."""

    def words(texts: list[str]) -> int:
        return sum(len(text.split()) for text in texts)

    def save(texts: list[str]) -> Path:
        write_jsonl(path, ({"text": text} for text in texts))
        return path

    few = sentences[:SINGLE_CALLS]
    rows = {
        "nlp(text), one sentence": (
            words(few) / in_worker(python, "call", save(few)),
            words(few) / baseline.seconds(few, 1),
        )
    }
    batched = words(sentences) / baseline.seconds(sentences, 32)
    shapes = {
        "one-line texts": sentences,
        "whole reports": [" ".join(part) for part in minibatch(sentences, REPORT_SENTENCES)],
        "one long text": [" ".join(sentences)],
    }
    for shape, texts in shapes.items():
        parse = (python, "-m", "spacy_scriptframe", "parse", str(save(texts)), "--format", "jsonl")
        times = {
            "nlp(text)": in_worker(python, "call", path),
            "nlp.pipe": in_worker(python, "pipe", path),
            "scriptframe parse": wall_seconds(*parse),
        }
        for interface, seconds in times.items():
            rows[f"{interface}, {shape}"] = (words(texts) / seconds, batched)
    return rows


def time_launch(python: str) -> dict[str, float]:
    programs = {
        "blank": "import spacy; spacy.blank('xx')('A cross.')",
        "ours": "import spacy_scriptframe as s; s.load()('A cross.')._.frames",
    }
    return {
        name: median(wall_seconds(python, "-c", program) for _ in range(LAUNCHES))
        for name, program in programs.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", help="An interpreter that has the library but not torch")
    parser.add_argument("--sentences", type=int, default=1500, help="For each language")
    parser.add_argument("--output", type=Path, help="Also write the figures to this JSON file")
    arguments = parser.parse_args()
    records = [
        r for s in ("test", "dev", "train") for r in read_labelled(ROOT / f"corpus/{s}.jsonl")
    ]
    baseline = Baseline()
    figures: dict[str, Any] = {"speed": {}}
    with tempfile.TemporaryDirectory() as name:
        python, path = arguments.python or install(Path(name)), Path(name) / "texts.jsonl"
        for language in LANGUAGES:
            sentences = [r["text"] for r in records if r["lang"] == language][: arguments.sentences]
            rows = figures["speed"][language] = time_language(python, baseline, sentences, path)
            for row, (ours, theirs) in rows.items():
                print(
                    f"{language}  {row:36}{ours:8,.0f} words/s{ours / theirs:6.1f}× {theirs:,.0f}"
                )
        figures["launch_seconds"] = time_launch(python)
    print("Seconds from launch to first result:", figures["launch_seconds"])
    if arguments.output:
        arguments.output.write_text(json.dumps(figures) + "\n")


if __name__ == "__main__":
    main()
