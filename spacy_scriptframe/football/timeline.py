"""A match's passages of play, each with its minute, outcome, players and steps."""

import re
from bisect import bisect_right

from spacy.tokens import Doc

from ..annotations import Frame, Script, get_scripts
from ..records import Record
from .minutes import Minutes

PLAYER_TYPES = ("Player", "Goalkeeper")
# A role includes its preposition, and a player's name does not. "De" and "van" may be of the name.
AROUND_NAME = re.compile(
    r"^(?:by|from|to|for|on|past|von|vom|durch|für|gegen|an|par|pour|sur|por|para|per|door|voor) "
    r"|['’]s?$"
)
# The most that a passage's text takes in of its sentences, before its frames and after them.
CONTEXT = 300
KEYS = ("minute", "added", "outcome", "players", "steps", "start", "end", "text", "retold")
GOALS = ("Goal", "Own_Goal")
# In the dev matches, a goal has a step this sure where it is reported, but seldom where recalled.
REPORTED = 0.997


def timeline(doc: Doc) -> list[Record]:
    """Give a parsed Doc's passages as plain data, in the order in which it tells them.

    A goal that is recalled later stands once.
    """
    text, scripts = doc.text, [script for script in get_scripts(doc) if script.steps]
    if not scripts:
        return []
    minutes, passages = Minutes(text), []
    goal_of: dict[str, Record] = {}
    sentences = list(doc.sents) if doc.has_annotation("SENT_START") else [doc[:]]
    edges = [*(sentence.start_char for sentence in sentences), len(text)]
    for script in scripts:
        spans = [step.span for step in script.steps]
        spans += [part for step in script.steps for frame in step.frames for part in frame.target]
        first, last = min(s.start_char for s in spans), max(s.end_char for s in spans)
        start = max(edges[bisect_right(edges, first) - 1], first - CONTEXT)
        end = min(edges[bisect_right(edges, last - 1)], last + CONTEXT)
        end = start + len(text[start:end].rstrip())
        minute, added = minutes.of(start, end, script.steps[-1].span.start_char) or (None, None)
        steps = [
            {
                "frames": list(dict.fromkeys(frame.name for frame in step.frames)),
                "text": step.frames[0].text if step.frames else step.text,
                "start": step.span.start_char,
                "end": step.span.end_char,
                "happened": step.happened,
                "players": _players(step.frames),
            }
            for step in script.steps
        ]
        values = (minute, added, script.main_event, _credited(script), steps, start, end)
        passage: Record = dict(zip(KEYS, (*values, text[start:end], []), strict=True))
        if script.main_event in GOALS:
            if earlier := _recalled(passage, script, goal_of):
                earlier["retold"].append({key: passage[key] for key in ("start", "end", "text")})
                continue
            names = (name.split()[-1] for own in passage["players"].values() for name in own)
            goal_of.update((name.casefold(), passage) for name in names if name[0].isupper())
        passages.append(passage)
    return passages


def _recalled(passage: Record, script: Script, goal_of: dict[str, Record]) -> Record | None:
    """Find the earlier goal that a passage only recalls, as a half-time summary does.

    The inducer cannot, because it relates only events that are near each other.
    """
    if max(step.score for step in script.steps) >= REPORTED:
        return None
    named = (goal_of.get(word) for word in re.findall(r"[\w-]+", passage["text"].casefold()))
    return next((g for g in named if g and passage["minute"] in (None, g["minute"])), None)


def _credited(script: Script) -> dict[str, list[str]]:
    """Nobody gets a role in what did not happen, and the outcome's frame has the last word."""
    frames = [frame for step in script.steps if step.happened for frame in step.frames]
    return _players(frames) | _players([f for f in frames if f.name == script.main_event])


def _players(frames: list[Frame] | tuple[Frame, ...]) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for role in (role for frame in frames for role in frame.roles if role.type in PLAYER_TYPES):
        name = AROUND_NAME.sub("", " ".join(role.span.text.split()))
        found.setdefault(role.name, {})[name] = None
    return {role: list(names) for role, names in found.items()}
