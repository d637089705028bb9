"""Turn the passage labels, and Kicktionary's roles that name events, into the inducer's files."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ..io.reading import read_labelled
from ..io.writing import write_docbin, write_jsonl
from ..loading import blank
from ..records import Record
from .convert import HeldOut
from .labels import read_passage_labels, text_hash
from .texts import GOAL, read_matches, read_passages

# For each role, the frames in which it names an earlier event. In others, as in "fired a shot",
# it may be the frame's own event.
EARLIER = {
    "SHOT": {"Follow_Up", "Hit", "Intervene", "Save"},
    "PASS": {"Connect", "Control", "Flick_On", "Intercept"},
    "OFFENSE": {"Dissent", "Referee_Decision", "Sanction"},
    "PREPARING_EVENT": {"Goal"},
}


def convert_passages(downloads: Path, labels: Path, corpus: Path) -> Counter[str]:
    """Add to a corpus folder that `convert_labels` has written."""
    texts = {text_hash(passage.text): passage.text for passage in read_passages(downloads)}
    sets, report = defaultdict(list), Counter[str]()
    for path in sorted(labels.glob("*.jsonl")):
        for record in read_passage_labels(path, texts):
            folder = "" if record.get("split") == "train" else "eval_passages/"
            sets[f"{folder}passages_{path.stem}"].append(record)
    dev = [r for name, records in sets.items() if "/" in name for r in records]
    dev += [r for p in sorted(corpus.glob("eval/*.jsonl")) for r in read_labelled(p)]
    held_out = HeldOut(dev)
    sets["role_order"] = list(chain(*map(_order_by_roles, read_labelled(corpus / "partial.jsonl"))))
    for name, records in sets.items():
        kept = [r for r in records if "/" in name or not held_out.covers(r)]
        report["skipped: texts that repeat a held-out text"] += len(records) - len(kept)
        write_jsonl(corpus / f"{name}.jsonl", kept)
        report[f"wrote: {name} texts"] = len(kept)
    write_jsonl(corpus / "matches.jsonl", chain(*map(read_matches, downloads.glob(GOAL))))
    # What `spacy train` reports on.
    write_docbin(corpus / "passages_dev.spacy", blank(), [r for r in dev if "frames" not in r])
    return report


def _order_by_roles(record: Record) -> Iterator[Record]:
    for frame in record["frames"]:
        for role in frame["roles"]:
            if frame["name"] in EARLIER.get(role["name"], ()):
                steps = [{"start": p["start"], "end": p["end"]} for p in (role, frame["target"][0])]
                script = {"main_event": frame["name"], "steps": steps}
                yield {"text": record["text"], "scripts": [script], "partial": True}
