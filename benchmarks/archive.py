"""Time long runs and find their peak memory, on Linux: python benchmarks/archive.py

The text is Kicktionary's, so run `spacy project run fetch` and `convert` first.
"""

import argparse
import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from pyspark.sql import SparkSession

from spacy_scriptframe import spark
from spacy_scriptframe.io.reading import read_labelled
from spacy_scriptframe.io.writing import write_jsonl
from spacy_scriptframe.runtime.threads import default_threads

ROOT = Path(__file__).parent.parent
WORDS_PER_LINE = 10


def megabytes(pid: int) -> float:
    """The memory of a process and its children, with shared pages counted once."""
    total = 0.0
    with contextlib.suppress(OSError, TypeError):
        found = re.search(r"Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        total += int(found[1]) * 1024 / 1e6 if found else 0
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        total += sum(megabytes(int(child)) for child in children)
    return total


def watch(*command: object) -> tuple[float, float]:
    """Give a command's seconds and peak megabytes."""
    start, peak = time.perf_counter(), 0.0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.2)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def in_spark(path: Path) -> float:
    """Time a job after a small one has started the workers."""
    builder = SparkSession.builder.master(f"local[{default_threads()}]")
    for name in ("spark.driver.host", "spark.driver.bindAddress"):
        builder = builder.config(name, "127.0.0.1")
    with builder.config("spark.ui.enabled", "false").getOrCreate() as session:
        texts = session.read.json(str(path)).repartition(4 * default_threads()).cache()
        for frame in (texts.sample(0.01), texts):
            start = time.perf_counter()
            spark.parse(frame).write.format("noop").mode("overwrite").save()
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="Best one without torch")
    parser.add_argument("--lines", type=int, default=200_000)
    parser.add_argument("--output", type=Path, help="Also write the table to this JSON file")
    arguments = parser.parse_args()
    prose = " ".join(record["text"] for record in read_labelled(ROOT / "corpus/train.jsonl"))
    words, rows = cycle(prose.split()), [["Run", "Seconds", "Words a second", "Peak MB"]]

    def add(name: str, texts: list[str], taken: float, peak: float | None = None) -> None:
        speed = sum(len(text.split()) for text in texts) / taken
        rows.append([name, f"{taken:.1f}", f"{speed:,.0f}", f"{peak:.0f}" if peak else "–"])
        print(*rows[-1], sep="\t", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder) / "texts.jsonl", Path(folder) / "out.jsonl"
        parse = (
            arguments.python,
            "-m",
            "spacy_scriptframe",
            "parse",
            path,
            "-o",
            out,
            "--overwrite",
        )
        for size in (arguments.lines // 10, arguments.lines):
            # Each line has a word of its own, as the names and numbers of real lines are.
            texts = [f"n{i} {' '.join(islice(words, WORDS_PER_LINE - 1))}" for i in range(size)]
            write_jsonl(path, ({"text": text} for text in texts))
            if size < arguments.lines:
                worker = (arguments.python, ROOT / "benchmarks/speed_worker.py", "pipe", path)
                add(f"`nlp.pipe`, {size:,} lines", texts, float(subprocess.check_output(worker)))
                add(f"Spark, {size:,} lines", texts, in_spark(path))
            add(f"`scriptframe parse`, {size:,} lines", texts, *watch(*parse))
        for size in (99_000, 990_000):
            texts = [(2 * prose)[:size]]
            write_jsonl(path, [{"text": texts[0]}])
            add(f"`scriptframe parse`, one text of {size:,} characters", texts, *watch(*parse))
    if arguments.output:
        arguments.output.write_text(json.dumps({"tables": {"archive": rows}}) + "\n")


if __name__ == "__main__":
    main()
