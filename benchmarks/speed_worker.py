"""Our side of speed.py, which runs it without torch: speed_worker.py call|pipe|memory TEXTS."""

import json
import re
import sys
import time
from pathlib import Path

from spacy.language import Language
from spacy.util import minibatch

import spacy_scriptframe

CHECKPOINTS = (10_000, 100_000)


def seconds(nlp: Language, job: str, texts: list[str]) -> float:
    list(nlp.pipe(["A first cross warms it up."] * 8))
    start = time.perf_counter()
    for _ in map(nlp, texts) if job == "call" else nlp.pipe(texts):
        pass
    return time.perf_counter() - start


def peak_megabytes(nlp: Language, words: list[str]) -> dict[int, int]:
    """Parse ticker-sized texts, each with a word of its own. Linux only."""
    peaks = {}
    for batch in minibatch(range(CHECKPOINTS[-1]), 1000):
        starts = {i: i * 7 % len(words) for i in batch}
        with nlp.memory_zone():
            for _ in nlp.pipe(" ".join([f"n{i}", *words[s : s + 12]]) for i, s in starts.items()):
                pass
        if batch[-1] + 1 in CHECKPOINTS:
            # Unlike getrusage, this does not start from the peak of the parent process.
            (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
            peaks[batch[-1] + 1] = round(int(kilobytes) * 1024 / 1e6)
    return peaks


if __name__ == "__main__":
    job, path = sys.argv[1:]
    texts = [json.loads(line)["text"] for line in Path(path).read_bytes().splitlines()]
    nlp = spacy_scriptframe.load()
    words = " ".join(texts).split()
    print(json.dumps(peak_megabytes(nlp, words) if job == "memory" else seconds(nlp, job, texts)))
