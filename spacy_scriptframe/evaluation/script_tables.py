"""The tables on scripts and passages of play."""

from collections.abc import Callable

from .cells import Metrics, Rows, cell

# A measure's key and name, the paper's best, and the target of en_scripts.
EVERYDAY = (
    ("whole_f", "Whole script, ROUGE-L F", "32.5", "45"),
    ("inclusion_f", "Inclusion F", "40.1", "50"),
    ("start", "Start accuracy", "28.3", "45"),
    ("order_given_first", "Order given the first step, ROUGE-L", "66.0", "78"),
    ("order", "Order with no help, ROUGE-L", "–", "73"),
    ("pairs", "Pairs in the right order", "–", ""),
)
MODES = {
    "pretrained": "Pretrained",
    "finetuning": "Fine-tuning",
    "ptuning": "P-tuning",
    "ptuning_freeze": "P-tuning, frozen",
}
# Tables 2 and 3 of "Probing Script Knowledge from Pre-Trained Models", a figure for each mode.
TABLE_2 = {
    "whole_r": ("Recall", 3.25, 37.19, 48.70, 4.82),
    "whole_p": ("Precision", 22.60, 28.07, 28.78, 16.19),
    "whole_f": ("F", 4.81, 28.73, 32.52, 7.25),
}
TABLE_3 = {
    "inclusion_r": ("Inclusion recall", 7.44, 33.83, 31.16, 98.69),
    "inclusion_p": ("Inclusion precision", 0.64, 44.71, 56.24, 0.52),
    "inclusion_f": ("Inclusion F", 1.17, 38.51, 40.10, 1.03),
    "start": ("Start accuracy", 18.33, 21.66, 20.00, 28.33),
    "order_given_first": ("Order given the first step", 63.79, 62.87, 63.62, 66.02),
}
MORE_ORDER = {
    "order": "Order with no help, ROUGE-L",
    "pairs": "Pairs in the right order, in that script",
    "probe_pairs": "The order probe's own verdicts on pairs",
}
PASSAGES = (
    ("linked", "Labelled pairs that share a script", "0.85"),
    ("order", "Those pairs in the right order", "0.92"),
    ("text_order", "…by the order of the text", ""),
    ("reversed", "…of the pairs told in reverse", "0.80"),
    ("apart", "Unrelated passages kept apart", "0.90"),
    ("merged", "Mentions of one event in one step", ""),
    ("unreal_f", "F1 on events that did not happen", "0.85"),
    ("goal_f", "F1 of the goals counted", ""),
)
PASSAGE_SETS = {
    "kicktionary_dev_fulltext": "Report sentences †",
    "other_languages": "Other languages †",
    "passages_real": "Real tickers and reports",
    "passages_written": "Written to be hard",
    "all": "All dev parts",
}


def probe_rows(metrics: Metrics) -> Rows:
    """What `scriptframe probe` prints for one model."""
    yield ["Measure", "Score (95% interval)", "Chance", "The paper's best"]
    for key, name, paper, _ in (*EVERYDAY, ("probe_pairs", MORE_ORDER["probe_pairs"], "–", "")):
        if key in metrics["scores"]:
            yield [name, _score(metrics, f"scores {key}"), _chance(metrics, key), paper]


def _score(metrics: Metrics, path: str) -> str:
    return cell(metrics, path, interval=True, percent=True)


def _chance(metrics: Metrics, key: str) -> str:
    return cell(metrics, f"chance {key.removeprefix('probe_')}", percent=True)


def _everyday(metrics: Metrics) -> Rows:
    own = metrics.get("en_scripts", {})
    yield ["On the 60 events", "Chance", "The paper's best", "`en_scripts`", "On 59", "Target"]
    for key, name, paper, target in EVERYDAY:
        ours = _score(own, f"scores {key}"), cell(own, f"unseen {key}", percent=True)
        yield [name, _chance(own, key), paper, *ours, target]


def _beyond(metrics: Metrics) -> Rows:
    own = metrics.get("en_scripts", {})
    yield ["Measure", "`en_scripts`", "Beside it"]
    yield [
        "Edge F1 on proScript's test set",
        _score(own, "edges edge_f"),
        "T5-11B 75.7, people 89.3",
    ]
    yield ["…without the root and the goal", _score(own, "edges inner_edge_f"), ""]
    for key, name in (("test", "DeScript, five unseen scenarios"), ("inscript", "InScript")):
        ours, plain = (_score(own, f"groups {key} {which}") for which in ("ours", "plain"))
        yield [f"Grouping, B-cubed F1: {name}", ours, f"Plain clustering {plain}"]


def _beside_paper(metrics: Metrics, table: dict[str, tuple]) -> Rows:
    yield ["Measure", "", *MODES.values(), "Chance"]
    for key, (name, *figures) in table.items():
        ours = (_score(metrics, f"probes_{mode} scores {key}") for mode in MODES)
        yield [name, "ours", *ours, _chance(metrics.get("probes_pretrained", {}), key)]
        yield ["", "paper", *(f"{figure:.1f}" for figure in figures), ""]


def _more_order(metrics: Metrics) -> Rows:
    yield ["Measure", *MODES.values(), "Chance"]
    for key, name in MORE_ORDER.items():
        ours = (_score(metrics, f"probes_{mode} scores {key}") for mode in MODES)
        yield [name, *ours, _chance(metrics.get("probes_pretrained", {}), key)]


def _passages(metrics: Metrics) -> Rows:
    yield ["Measure", *PASSAGE_SETS.values(), "Target"]
    for key, name, target in PASSAGES:
        yield [name, *(cell(metrics, f"passages {part} {key}") for part in PASSAGE_SETS), target]


def _goals(metrics: Metrics) -> Rows:
    yield ["Ticker and feed lines", "Dev", "Test", "Target"]
    for key, name in (
        ("alone", "Goals, F1 of counting each once: a line alone"),
        ("several", "…three lines to a text"),
        ("own_goals", "Own goals that end as `Own_Goal`, and not also as `Goal`"),
    ):
        yield [
            name,
            *(cell(metrics, f"passages {s} {key}") for s in ("goals", "goals_test")),
            "0.90",
        ]


def _matches(metrics: Metrics) -> Rows:
    yield ["Counted in", "Matches", "Same total", "Within one", "Goals found", "In the scores"]
    for key, name in (("timeline", "The timeline"), ("scripts", "`doc._.scripts`")):
        own = metrics.get("passages", {}).get("matches", {}).get(key, {})
        yield [name, *(str(own.get(k, "–")) for k in ("matches", "same", "near", "found", "goals"))]


def _typical_goal(metrics: Metrics) -> Rows:
    script = metrics["typical_goal"]
    steps = script["steps"]
    yield ["Step", f"Of {script['tellings']} passages", "What came next"]
    for i, step in enumerate(steps):
        moves = (f"{steps[j]['text']} {n}" for first, j, n in script["transitions"] if first == i)
        yield [step["text"], str(step["count"]), ", ".join(list(moves)[:3])]


TABLES: dict[str, Callable[[Metrics], Rows]] = {
    "everyday": _everyday,
    "beyond": _beyond,
    "probes_whole": lambda metrics: _beside_paper(metrics, TABLE_2),
    "probes_tasks": lambda metrics: _beside_paper(metrics, TABLE_3),
    "probes_order": _more_order,
    "passages": _passages,
    "goals": _goals,
    "matches": _matches,
    "typical_goal": _typical_goal,
}
