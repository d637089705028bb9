"""The tables of the results page and the model card, made from the metrics files."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from . import script_tables
from .cells import Metrics, Rows, cell

MARKED_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
STRATEGIES = ("simple", "champions", "berkeley")
CALIBRATION_SETS = {
    "Dev parts, fitted to": ("commentary", "written", "idioms", "languages", "other_senses"),
    "† sets, not fitted to": ("kicktionary_dev_fulltext", "other_languages"),
}
# A measure's name, its path in a metrics file, and its targets for the teacher and the default.
MEASURES = (
    ("Frame F1, test", "test ours all frame_f", "0.94 / 0.92"),
    ("…in capitals", "test_upper frame_f", "0.92 / 0.90"),
    ("…in lower case", "test_lower frame_f", "0.92 / 0.90"),
    ("Role word F1, test", "test ours all role_word_f", "0.88 / 0.85"),
    ("Role span F1, test", "test ours all role_span_f", "0.84 / 0.81"),
    ("Full-text precision †", "kicktionary_dev_fulltext fulltext_p", "0.92 / 0.90"),
    ("Full-text recall †", "kicktionary_dev_fulltext fulltext_r", "0.92 / 0.90"),
    ("Full-text F1, real tickers and commentary", "commentary fulltext_f", ""),
    ("Full-text F1, feeds, headlines and posts", "written fulltext_f", ""),
    ("Non-football sentences with a frame †", "not_football with_frame", "0.05 / 0.10"),
    ("…in `other_senses`", "other_senses with_frame", "0.05 / 0.10"),
    ("Other languages, full-text F1 †", "other_languages fulltext_f", "0.83 / 0.78"),
    ("…in `languages`", "languages fulltext_f", "0.83 / 0.78"),
    ("…in Czech and Greek, never trained on", "zero_shot fulltext_f", ""),
    ("Ticker lines: event type, dev", "events event", ""),
    ("…test", "events_test event", "0.93 / 0.90"),
    ("Ticker lines: right event and player, dev", "events player", ""),
    ("…test", "events_test player", "0.90 / 0.85"),
    ("Sentences whose frames change with other names", "renamed changed", ""),
)


def fill(page: str, folder: Path) -> str:
    """Put each table between its marks, `<!-- table: NAME -->` and `<!-- end -->`."""
    metrics = {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}

    # Some benchmarks write their tables whole.
    ready = {name: rows for one in metrics.values() for name, rows in one.get("tables", {}).items()}

    def table(match: re.Match[str]) -> str:
        header, *rows = ready.get(match[2]) or TABLES[match[2]](metrics)
        lines = (f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
        return match[1] + "".join(lines) + match[3]

    return MARKED_TABLE.sub(table, page)


def _paper(metrics: Metrics, unit: str) -> Rows:
    yield [
        "Split",
        "Kept",
        "Strategy",
        "Recall",
        "Raw P",
        "Raw F1",
        "Gold-pred. P",
        "Gold-pred. F1",
    ]
    columns = (f"{unit}_r", f"raw_{unit}_p", f"raw_{unit}_f", f"{unit}_p", f"{unit}_f")
    for split in ("test", "dev"):
        for kept, label in (("ours", "threshold"), ("filter", "filter")):
            for name in STRATEGIES:
                cells = (cell(metrics, f"{name} {split} {kept} all {c}", True) for c in columns)
                yield [split, label, name.title(), *cells]


def _paper_languages(metrics: Metrics) -> Rows:
    columns = ("raw_frame_f", "frame_f", "raw_role_word_f", "role_word_f")
    yield ["Split", "Language", "Strategy", "Frames, raw", "Frames", "Roles, raw", "Roles"]
    for split in ("test", "dev"):
        for language in ("de", "en", "fr"):
            for name in STRATEGIES:
                cells = (
                    cell(metrics, f"{name} {split} ours {language} {c}", True) for c in columns
                )
                yield [split, language, name.title(), *cells]


def _labels(metrics: Metrics) -> Rows:
    yield ["Measure", "Human labels", "With the model labels"]
    for label, path, _ in MEASURES:
        if not path.startswith("events_test"):
            yield [label, *(cell(metrics, f"{run} {path}") for run in ("human", "with_labels"))]


def _release(metrics: Metrics) -> Rows:
    yield ["Measure", "Teacher", "Student, before export", "Shipped", "Targets: teacher / shipped"]
    for label, path, targets in MEASURES:
        cells = (cell(metrics, f"{run} {path}") for run in ("teacher", "student", "shipped"))
        yield [label, *cells, targets]


def _calibration(metrics: Metrics) -> Rows:
    yield ["Sets", "Scores from", "Frames", "Mean score", "Share that is right"]
    for label, sets in CALIBRATION_SETS.items():
        by_set = [metrics["shipped"][name]["bands"] for name in sets if name in metrics["shipped"]]
        for bands in zip(*by_set, strict=True):
            frames = sum(band["frames"] for band in bands)
            totals = (sum(b[key] * b["frames"] for b in bands) for key in ("score", "right"))
            means = (f"{total / (frames or 1):.2f}" for total in totals)
            yield [label, f"{bands[0]['from']:.2f}", str(frames), *means]


def _speed(metrics: Metrics) -> Rows:
    by_language = metrics["speed"]["speed"]
    yield ["Words a second, and the ratio to the baseline", *by_language]
    rows = {
        row: [one[row] for one in by_language.values()] for row in next(iter(by_language.values()))
    }
    for row, pairs in rows.items():
        yield [row, *(f"{ours:,.0f} ({ours / theirs:.1f}×)" for ours, theirs in pairs)]
    for label, pairs in zip(("batch size 1", "batches of 32"), rows.values(), strict=False):
        yield [f"The baseline, {label}", *(f"{theirs:,.0f}" for _, theirs in pairs)]


def _launch(metrics: Metrics) -> Rows:
    launch = metrics["speed"]["launch_seconds"]
    ratio = launch["ours"] / launch["blank"]
    yield ["Measure", "Figure"]
    yield ["From launch to first result", f"{launch['ours']:.2f} s, {ratio:.1f}× blank spaCy"]


TABLES: dict[str, Callable[[Metrics], Rows]] = {
    "paper_frames": lambda metrics: _paper(metrics, "frame"),
    "paper_roles": lambda metrics: _paper(metrics, "role_word"),
    "paper_languages": _paper_languages,
    "labels": _labels,
    "release": _release,
    "calibration": _calibration,
    "speed": _speed,
    "launch": _launch,
    **script_tables.TABLES,
}
