"""Read the model-labelled sets in assets/labels. docs/data.md describes their format."""

import hashlib
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path

from ..errors import InputError
from ..io.reading import read_jsonl
from ..records import FrameRecord, Record, check_labels, share_target
from .kicktionary import Kicktionary

PROVENANCE = ("lang", "source", "document", "split")


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_labels(path: Path, texts: Mapping[str, str], lexicon: Kicktionary) -> Iterator[Record]:
    """Yield fully labelled records. `texts` gives corpus text by its `text_hash`."""
    for place, labels in read_jsonl(path):
        try:
            record = _expand(labels, labels.get("text") or texts[labels["hash"]], lexicon)
            check_labels(record)
        except (KeyError, IndexError) as error:
            raise InputError(f"{place}: {error} is no known field, text, frame or role") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"{place}: {error}") from error
        yield record


def read_passage_labels(path: Path, texts: Mapping[str, str]) -> Iterator[Record]:
    """Yield records that have scripts and no frames. A text may be several corpus lines."""

    def step(labels: Record) -> Record:
        first, *others = ({"start": start, "end": end} for start, end in labels["at"])
        return {**first, "repeats": others, "happened": labels.get("happened", True)}

    for place, labels in read_jsonl(path):
        try:
            record = {
                "text": labels.get("text") or "\n".join(texts[key] for key in labels["hashes"]),
                **{key: labels[key] for key in PROVENANCE if key in labels},
                "scripts": [
                    {"main_event": passage["outcome"], "steps": list(map(step, passage["steps"]))}
                    for passage in labels["passages"]
                ],
            }
        except KeyError as error:
            raise InputError(f"{place}: {error} is no known field or text") from error
        yield record


def with_human_frames(record: Record, human: list[FrameRecord]) -> Record:
    """Put people's frames in the place of a model's on the same targets, and add their others."""
    frames, places = list(human), []
    for frame in record["frames"]:
        place = next((i for i, one in enumerate(human) if share_target(one, frame)), len(frames))
        places.append(place)
        if place == len(frames):
            frames.append(frame)
    scripts = deepcopy(record["scripts"])
    for step in (step for script in scripts for step in script["steps"]):
        step["frames"] = sorted({places[i] for i in step["frames"]})
    return {**record, "frames": frames, "scripts": scripts, "partial": False}


def _expand(labels: Record, text: str, lexicon: Kicktionary) -> Record:
    frames = [_frame(frame, lexicon) for frame in labels.get("frames", ())]

    def step(mentions: list[int]) -> Record:
        happened = all(labels["frames"][i].get("happened", True) for i in mentions)
        return {**frames[mentions[0]]["target"][0], "frames": mentions, "happened": happened}

    # An `order` without `outcomes`, as in the evaluation sets, makes no scripts.
    passages = zip(labels.get("order", ()), labels.get("outcomes", ()), strict=False)
    return {
        "text": text,
        **{key: labels[key] for key in PROVENANCE if key in labels},
        "frames": frames,
        "scripts": [
            {"main_event": end, "steps": list(map(step, order))} for order, end in passages
        ],
        **({"order": labels["order"]} if "order" in labels and "outcomes" not in labels else {}),
    }


def _frame(labels: Record, lexicon: Kicktionary) -> FrameRecord:
    name = labels["frame"]
    return {
        "name": name,
        "scene": lexicon.scenes[name],
        "target": [{"start": start, "end": end} for start, end in labels["target"]],
        "roles": [
            {"name": role, "type": lexicon.types.get((name, role), ""), "start": start, "end": end}
            for role, start, end in labels["roles"]
        ],
        **{key: labels[key] for key in ("also", "optional") if labels.get(key)},
    }
