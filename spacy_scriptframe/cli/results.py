"""The commands that measure a pipeline and report on it."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import spacy
from typer import Option

from ..display.table import aligned
from ..errors import InputError, require_train_extra
from ..evaluation import passages, suite
from ..evaluation.events import score_events
from ..evaluation.report import fill
from ..evaluation.script_tables import probe_rows
from ..io.writing import replacing
from ..loading import load
from .models import GpuId, load_on

Metrics = Annotated[Path, Option("--output", "-o", help="The metrics file to write.")]
Split = Annotated[Literal["dev", "test"], Option(help="The paper's 39 or 60 main events.")]


def evaluate(
    model: str,
    corpus: Path,
    output: Metrics,
    events: Annotated[
        Path | None, Option(help="A folder of ticker lines and their events.")
    ] = None,
    name_type: Annotated[
        list[str] | None, Option(help="A role type whose names are swapped, to see what changes.")
    ] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline's frames on a converted corpus, with bootstrap intervals."""
    nlp = load_on(gpu_id, model)
    metrics = suite.evaluate(nlp, corpus, name_type or [])
    for path in sorted(events.glob("*.jsonl")) if events else ():
        metrics[path.stem] = score_events(nlp, path)
    _save(metrics, output)
    for name, value in metrics["test"]["ours"]["all"].items():
        if name in ("frame_f", "role_word_f", "role_span_f"):
            print(f"test {name}: {value[0]:.3f}")


def evaluate_passages(
    model: str,
    corpus: Path,
    output: Metrics,
    goals: Annotated[Path | None, Option(help="A folder of lines, each with its kind.")] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline's passages of play, and its goals against final scores."""
    nlp = load_on(gpu_id, model)
    metrics = passages.score_corpus(nlp, corpus)
    for path in sorted(goals.glob("*.jsonl")) if goals else ():
        metrics[path.stem] = passages.score_goals(nlp, path)
    if (corpus / "matches.jsonl").is_file():
        metrics["matches"] = passages.score_matches(nlp, corpus / "matches.jsonl")
    _save(metrics, output)
    print(json.dumps(metrics["all"]))


def evaluate_scripts(
    model: str,
    corpus: Path,
    output: Metrics,
    split: Split = "test",
    beyond: Annotated[
        bool, Option("--beyond", help="Also proScript's edges, and the grouping of steps.")
    ] = False,
    gpu_id: GpuId = -1,
) -> None:
    """Score an inducer on the probing paper's events, with bootstrap intervals."""
    require_train_extra("Scoring scripts")
    from ..evaluation import everyday, groups

    nlp = load_on(gpu_id, model)
    metrics = _on_paper(nlp, corpus, split)
    if beyond:
        metrics["unseen"] = everyday.score_unseen(nlp, corpus, split)
        metrics["edges"] = everyday.score_edges(nlp, corpus / f"proscript_{split}.jsonl")
        metrics["groups"] = groups.score_groups(nlp, corpus)
    _save(metrics, output)


def probe(
    model: Annotated[
        str, Option(help="A masked LM on the Hugging Face hub or in a folder, or trained probes.")
    ],
    corpus: Annotated[Path, Option(help="What convert-scripts wrote.")] = Path("corpus/scripts"),
    output: Annotated[Path | None, Option("--output", "-o", help="A metrics file.")] = None,
    split: Split = "test",
    events: Annotated[int | None, Option(min=1, help="Only the first so many.")] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Run the paper's three probes of script knowledge on a language model."""
    require_train_extra("Probing")
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    if (Path(model) / "config.cfg").is_file():
        nlp = load(model)
    else:
        nlp = spacy.blank("en")
        network = {"@architectures": "spacy_scriptframe.Probes.v1", "name": model}
        config = {"model": {**network, "mode": "pretrained"}}
        # The start probe's MLP is random until it is trained.
        spacy.util.fix_random_seed(0)
        nlp.add_pipe("script_inducer", config=config)
        nlp.initialize()
    metrics = _on_paper(nlp, corpus, split, events)
    if output:
        _save(metrics, output)


def report(metrics: Path, pages: list[Path]) -> None:
    """Rewrite the marked tables of Markdown pages from a folder of metrics files."""
    for page in pages:
        text = fill(page.read_text(encoding="utf-8"), metrics)
        with replacing(page) as draft:
            draft.write_text(text, encoding="utf-8")


def _on_paper(nlp: Any, corpus: Path, split: str, events: int | None = None) -> dict[str, Any]:
    from ..evaluation import everyday

    if not (corpus / f"{split}.jsonl").is_file():
        raise InputError(
            f"{corpus}: holds no {split}.jsonl; write it with `spacy project run script-corpus`"
        )
    metrics = {
        "scores": everyday.score_split(nlp, corpus, split, events),
        "chance": everyday.score_chance(corpus, split, events),
    }
    print(*aligned(probe_rows(metrics)), sep="\n")
    return metrics


def _save(metrics: dict[str, Any], output: Path) -> None:
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in metrics.items())
    with replacing(output) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


COMMANDS = (evaluate, evaluate_passages, evaluate_scripts, probe, report)
