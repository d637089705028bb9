"""Does a ticker line give the right event, and the right player in the right role?"""

import json
from pathlib import Path

from spacy.language import Language

from ..io.reading import read_jsonl
from .predictions import predict


def score_events(nlp: Language, path: Path) -> dict[str, float]:
    """Score the lines of a JSONL file, each with an `event` and a `player`.

    `frames.json` beside it gives, for each event, the fitting frames and the player's roles.
    """
    fitting = json.loads(path.with_name("frames.json").read_bytes())
    lines = [record for _, record in read_jsonl(path)]
    events = players = 0
    for line, predicted in zip(lines, predict(nlp, lines), strict=True):
        roles = fitting[line["event"]]
        frames = [frame for frame in predicted["frames"] if frame["name"] in roles]
        events += bool(frames)
        players += any(
            role["name"] in roles[frame["name"]] and line["player"] in role["text"]
            for frame in frames
            for role in frame["roles"]
        )
    return {"lines": len(lines), "event": events / len(lines), "player": players / len(lines)}
