"""The commands that measure a pipeline and report on it."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from ..evaluation import suite
from ..evaluation.events import score_events
from ..evaluation.report import fill
from ..io.writing import replacing
from .models import GpuId, load_on


def evaluate(
    model: str,
    corpus: Path,
    output: Annotated[Path, Option("--output", "-o", help="The metrics file to write.")],
    events: Annotated[
        Path | None, Option(help="A folder of ticker lines and their events.")
    ] = None,
    name_type: Annotated[
        list[str] | None, Option(help="A role type whose names are swapped, to see what changes.")
    ] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline on a converted corpus, with bootstrap intervals."""
    nlp = load_on(gpu_id, model)
    metrics = suite.evaluate(nlp, corpus, name_type or [])
    for path in sorted(events.glob("*.jsonl")) if events else ():
        metrics[path.stem] = score_events(nlp, path)
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in metrics.items())
    with replacing(output) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    for name, value in metrics["test"]["ours"]["all"].items():
        if name in ("frame_f", "role_word_f", "role_span_f"):
            print(f"test {name}: {value[0]:.3f}")


def report(metrics: Path, pages: list[Path]) -> None:
    """Rewrite the marked tables of Markdown pages from a folder of metrics files."""
    for page in pages:
        text = fill(page.read_text(encoding="utf-8"), metrics)
        with replacing(page) as draft:
            draft.write_text(text, encoding="utf-8")


COMMANDS = (evaluate, report)
