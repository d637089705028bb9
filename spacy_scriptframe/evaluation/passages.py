"""The measures of passages of play, as docs/measures.md defines them."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, product
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations import get_frames, get_scripts
from ..football.timeline import GOALS, timeline
from ..io.reading import read_jsonl, read_labelled
from ..records import Record, to_doc
from ..scripts.passages.gold import events_of_step

OWN_GOAL = "Own_Goal"
# The kinds of line that hold a goal.
SCORING = ("goal", "penalty_goal", "own_goal")
LINES_PER_TEXT = 3


def score_corpus(nlp: Language, corpus: Path) -> dict[str, Any]:
    """Score each evaluation set that has passages; then those with outcomes, together."""
    paths = sorted([*corpus.glob("eval/*.jsonl"), *corpus.glob("eval_passages/*.jsonl")])
    metrics, pooled = {}, Counter[str]()
    for path in paths:
        records = list(read_labelled(path))
        if any(r.get("scripts") or r.get("order") for r in records):
            counts = count(nlp, list(map(_with_scripts, records)))
            if any("order" in r for r in records):
                counts = Counter(
                    {k: n for k, n in counts.items() if not k.startswith(("un", "go"))}
                )
            else:
                pooled += counts
            metrics[path.stem] = measures(counts)
    return {**metrics, "all": measures(pooled)}


def count(nlp: Language, records: list[Record]) -> Counter[str]:
    counts = Counter[str]()
    for record, doc in zip(records, nlp.pipe(r["text"] for r in records), strict=True):
        counts.update(_count_text(to_doc(nlp, record), doc))
    single = [record for record in records if len(record["scripts"]) == 1]
    random.Random(0).shuffle(single)
    single.sort(key=lambda record: record.get("lang", ""))
    pairs = list(zip(single[::2], single[1::2], strict=False))
    docs = nlp.pipe(_in_a_row(record["text"] for record in pair) for pair in pairs)
    for (_, second), doc in zip(pairs, docs, strict=True):
        edge = len(doc.text) - len(second["text"])
        sides = [
            {f.target[0].start_char >= edge for step in script.steps for f in step.frames}
            for script in get_scripts(doc)
        ]
        apart = {False} in sides and {True} in sides and {False, True} not in sides
        counts.update(joined=1, apart=apart)
    return counts


def measures(counts: Counter[str]) -> dict[str, float]:
    shares = {
        "linked": (counts["linked"], counts["pairs"]),
        "order": (counts["right"], counts["linked"]),
        "text_order": (counts["linked"] - counts["reversed"], counts["linked"]),
        "reversed": (counts["reversed_right"], counts["reversed"]),
        "apart": (counts["apart"], counts["joined"]),
        "merged": (counts["merged"], counts["same"]),
        "unreal_f": (2 * counts["unreal_right"], counts["unreal"] + counts["unreal_found"]),
        "goal_f": (2 * counts["goals_right"], counts["goals"] + counts["goals_found"]),
    }
    sizes = {name: counts[name] for name in ("pairs", "unreal", "goals") if counts[name]}
    return sizes | {name: round(a / b, 4) for name, (a, b) in shares.items() if b}


def score_goals(nlp: Language, path: Path) -> dict[str, float]:
    """Count the goals in lines that each have a `kind`: alone, and several to a text."""
    lines = [record for _, record in read_jsonl(path)]
    mixed = sorted(random.Random(0).sample(lines, len(lines)), key=lambda line: line["lang"])
    metrics = {}
    for name, size in (("alone", 1), ("several", LINES_PER_TEXT)):
        groups, counts = list(minibatch(mixed, size)), Counter[str]()
        docs = nlp.pipe(_in_a_row(line["text"] for line in group) for group in groups)
        for group, doc in zip(groups, docs, strict=True):
            counts.update(_count_goals(sum(line["kind"] in SCORING for line in group), doc))
        metrics[name] = measures(counts)["goal_f"]
    own = nlp.pipe(line["text"] for line in lines if line["kind"] == "own_goal")
    right = [set(goals_in(doc)) == {OWN_GOAL} for doc in own]
    return {**metrics, "own_goals": round(sum(right) / len(right), 4)}


def score_matches(nlp: Language, path: Path) -> dict[str, dict[str, int]]:
    """Set the goals in each reserved match's commentary against those of its final score."""
    matches = [m for _, m in read_jsonl(path) if m["reserved"] and m["goals"] is not None]
    counts = {"timeline": Counter[str](), "scripts": Counter[str]()}
    for match, doc in zip(matches, nlp.pipe(match["text"] for match in matches), strict=True):
        in_timeline = sum(passage["outcome"] in GOALS for passage in timeline(doc))
        for name, found in (("timeline", in_timeline), ("scripts", len(goals_in(doc)))):
            wrong = abs(found - match["goals"])
            counts[name].update(matches=1, same=int(not wrong), near=int(wrong <= 1))
            counts[name].update(found=found, goals=match["goals"])
    return {name: dict(own) for name, own in counts.items()}


def goals_in(doc: Doc) -> list[str]:
    return [script.main_event for script in get_scripts(doc) if script.main_event in GOALS]


def _count_goals(wanted: int, doc: Doc) -> dict[str, int]:
    found = len(goals_in(doc))
    return {"goals": wanted, "goals_found": found, "goals_right": min(wanted, found)}


def _count_text(gold: Doc, doc: Doc) -> Counter[str]:
    frames, counts = get_frames(doc), Counter(_count_goals(len(goals_in(gold)), doc))
    index = {frame.target[0].start: i for i, frame in enumerate(frames)}
    placed = {
        index[frame.target[0].start]: (number, position, step.happened)
        for number, script in enumerate(get_scripts(doc))
        for position, step in enumerate(script.steps)
        for frame in step.frames
    }
    for script in get_scripts(gold):
        moments = [sorted(events_of_step(step, frames)) for step in script.steps]
        for step, mentions in zip(script.steps, moments, strict=True):
            if mentions:
                said = any(not placed[i][2] for i in mentions if i in placed)
                counts.update(unreal=not step.happened, unreal_found=said)
                counts.update(unreal_right=said and not step.happened)
            for a, b in combinations(mentions, 2):
                counts.update(same=1, merged=a in placed and placed[a] == placed.get(b))
        for a, b in _pairs_in_time(moments):
            counts["pairs"] += 1
            if a in placed and b in placed and placed[a][0] == placed[b][0]:
                right = placed[a][1] < placed[b][1]
                counts.update(linked=1, right=right, reversed=a > b, reversed_right=right and a > b)
    return counts


def _pairs_in_time(moments: list[list[int]]) -> Iterator[tuple[int, int]]:
    for earlier, later in combinations(moments, 2):
        yield from ((a, b) for a, b in product(earlier, later) if a != b)


def _with_scripts(record: Record) -> Record:
    """Give a record that has only an `order` scripts, whose outcomes mean nothing."""

    def step(mentions: list[int]) -> Record:
        return {**record["frames"][mentions[0]]["target"][0], "frames": mentions}

    scripts = [{"main_event": "?", "steps": list(map(step, o))} for o in record.get("order", ())]
    return {**record, "scripts": record.get("scripts") or scripts}


def _in_a_row(texts: Iterable[str]) -> str:
    """Join texts with a space, and with a full stop where one ends without any."""
    *others, last = texts
    return " ".join([*(t if t[-1] in ".!?。" else f"{t}." for t in others), last])
