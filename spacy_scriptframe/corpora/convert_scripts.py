"""Turn the fetched and the written scripts into the files that the inducer is trained on."""

import csv
import json
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path

from ..errors import InputError
from ..io.writing import replacing, write_jsonl
from ..records import Record
from .labels import text_hash
from .scripts import (
    event_name,
    read_inscript,
    read_paraphrase_sets,
    read_proscript,
    read_tellings,
    read_written,
    steps_of,
)

PAPER = "jinzijian/PromptScript/*/Scripts_Old_Code"
DESCRIPT = "iammrhelo/11747-project/*/DynamicEntity/DeScript_LREC2016"
PROSCRIPT = {
    "proscript": "CyrenElysian/Non-Sequence/*/proscript_simple/train.json",
    "proscript_dev": "GGLAB-KU/fulgid/*/datasets/proscript_v1a/dev.jsonl",
    "proscript_test": "GGLAB-KU/fulgid/*/datasets/proscript_v1a/test.jsonl",
}


def convert_scripts(downloads: Path, assets: Path, output: Path) -> Counter[str]:
    """Write the training sets, without the scenarios of `assets/left_out.txt`, and the others."""
    report, sets = Counter[str](), _paper_sets(downloads, assets / "split.tsv")
    descript = sorted(downloads.glob(f"{DESCRIPT}/esds/*/*.xml"))
    sets["descript"] = list(chain(*map(read_tellings, descript)))
    sets["written"] = list(read_written(assets / "written.jsonl"))
    for name, pattern in PROSCRIPT.items():
        sets[name] = [record for path in downloads.glob(pattern) for record in read_proscript(path)]
    left_out = set((assets / "left_out.txt").read_text(encoding="utf-8").split())
    for name in ("descript", "proscript", "written"):
        kept = [r for r in sets[name] if text_hash(r["main_event"].lower()) not in left_out]
        report[f"skipped: {name} scripts of a held-out scenario"] = len(sets[name]) - len(kept)
        sets[name] = kept
    # The dev pool holds nothing of the test events.
    for split, parts in (("dev", ("train", "dev")), ("test", ("train", "dev", "test"))):
        pool = sorted({text for part in parts for r in sets[part] for text in steps_of(r)})
        with replacing(output / f"{split}_pool.txt") as draft:
            draft.write_text("".join(f"{text}\n" for text in pool), encoding="utf-8")
        report[f"wrote: {split} pool"] = len(pool)
    del sets["train"]
    sets.update(_grouping_sets(downloads))
    for name, records in sets.items():
        write_jsonl(output / f"{name}.jsonl", records)
        report[f"wrote: {name}"] = len(records)
    return report


def _paper_sets(downloads: Path, split_file: Path) -> dict[str, list[Record]]:
    """Each event's longest script, by its split, and every distinct one of the training events."""
    if (folder := next(downloads.glob(PAPER), None)) is None:
        raise InputError(f"{downloads}: holds no {PAPER}; fetch assets/scripts.sha256 first")
    sets: dict[str, list[Record]] = defaultdict(list)
    for row in csv.DictReader(split_file.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        sets[row["split"]] += read_tellings(folder / "all_data2" / row["file"])
        if row["split"] == "train":
            tellings = read_tellings(folder / "all_data_temp" / row["file"])
            sets["paper"] += {json.dumps(record): record for record in tellings}.values()
    return sets


def _grouping_sets(downloads: Path) -> dict[str, list[Record]]:
    """For each scenario, tellings whose steps people have grouped."""
    descript: dict[tuple[str, str], list] = defaultdict(list)
    inscript: dict[tuple[str, str], list] = defaultdict(list)
    for path in sorted(downloads.glob(f"{DESCRIPT}/gold_paraphrase_sets/*/*.xml")):
        # The two halves were grouped separately, so their sets have different names.
        descript[event_name(path.name), path.parent.name] += read_paraphrase_sets(path)
    if (archive := downloads / "inscript.zip").is_file():
        for scenario, story in read_inscript(archive):
            inscript[scenario, ""].append(story)
    return {
        name: [{"main_event": main, "tellings": tellings} for (main, _), tellings in found.items()]
        for name, found in (("descript_groups", descript), ("inscript_groups", inscript))
    }
