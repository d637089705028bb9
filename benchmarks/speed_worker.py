"""Our side of speed.py, which runs it without torch: speed_worker.py call|pipe TEXTS."""

import json
import sys
import time
from pathlib import Path

from spacy.language import Language

import spacy_scriptframe


def seconds(nlp: Language, job: str, texts: list[str]) -> float:
    list(nlp.pipe(["A first cross warms it up."] * 8))
    start = time.perf_counter()
    for _ in map(nlp, texts) if job == "call" else nlp.pipe(texts):
        pass
    return time.perf_counter() - start


if __name__ == "__main__":
    job, path = sys.argv[1:]
    texts = [json.loads(line)["text"] for line in Path(path).read_bytes().splitlines()]
    print(seconds(spacy_scriptframe.load(), job, texts))
