"""Read the corpora of everyday scripts as records whose lines are steps."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from ..io.reading import read_jsonl
from ..records import Record

# DeScript's experts put what is no step of the script in sets with these names.
NO_STEP = re.compile(r"UnrelEv|RelNScrEv")


def script_record(
    main_event: str, steps: Sequence[Sequence[str]], others: Iterable[str] = ()
) -> Record:
    """Lay out steps, each as its wordings, and then other candidates, one to a line."""
    lines: list[str] = []
    laid_out, start = [], 0
    for wordings in steps:
        places = []
        for text in wordings:
            lines.append(text)
            places.append({"start": start, "end": start + len(text)})
            start += len(text) + 1
        laid_out.append({**places[0], **({"repeats": places[1:]} if places[1:] else {})})
    return {
        "text": "\n".join([*lines, *others]),
        "main_event": main_event,
        "scripts": [{"main_event": main_event, "steps": laid_out}],
    }


def steps_of(record: Record) -> list[str]:
    """The texts of the steps of a record's first script."""
    return [record["text"][s["start"] : s["end"]] for s in record["scripts"][0]["steps"]]


def event_name(file_name: str) -> str:
    return file_name.partition(".")[0].replace("_", " ")


def read_tellings(path: Path) -> Iterator[Record]:
    """Yield the scripts of one main event, from the XML that DeScript, OMICS and SMILE share."""
    for script in ElementTree.parse(path).iter("script"):
        if steps := [[text] for item in script.iter("item") if (text := _text_of(item))]:
            yield script_record(event_name(path.name), steps)


def read_paraphrase_sets(path: Path) -> list[list[tuple[str, str]]]:
    """Give DeScript's tellings of one scenario: each step, and the set that experts put it in."""
    tellings: dict[tuple[str, str], dict[int, tuple[str, str]]] = {}
    for label in ElementTree.parse(path).iter("label"):
        name = "" if NO_STEP.match(label.attrib["event"]) else label.attrib["event"]
        for item in label.iter("item"):
            telling = tellings.setdefault((item.attrib["source"], item.attrib["script"]), {})
            telling.setdefault(int(item.attrib["slot"]), (_text_of(item), name))
    return [[step for _, step in sorted(steps.items())] for _, steps in sorted(tellings.items())]


def read_inscript(path: Path) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yield each story's scenario and sentences, each with its script event if it has just one."""
    with ZipFile(path) as archive:
        for name in sorted(n for n in archive.namelist() if n.endswith(".xml")):
            story = ElementTree.fromstring(archive.read(name))
            events: dict[str, set[str]] = {}
            for label in story.iterfind(".//events/label"):
                if (event := label.attrib["name"]).startswith("ScrEv_") and event != "ScrEv_other":
                    events.setdefault(label.attrib["from"].partition("-")[0], set()).add(event)
            sentences = []
            for sentence in story.iter("sentence"):
                text = " ".join(token.attrib["content"] for token in sentence.iter("token"))
                found = events.get(sentence.attrib["id"], set())
                sentences.append((text, found.pop() if len(found) == 1 else ""))
            yield story.attrib["scenario"], sentences


def read_proscript(path: Path) -> Iterator[Record]:
    """Yield partly ordered scripts, without the root and the last step, which name the scenario."""
    rooted = path.suffix == ".jsonl"
    entries = [entry for _, entry in read_jsonl(path)] if rooted else json.loads(path.read_bytes())
    for entry in entries:
        texts = dict(list(entry["events"].items())[: -2 if rooted else -1])
        pairs = (edge.split("->") for edge in entry["gold_edges_for_prediction"])
        edges = [(a, b) for a, b in pairs if a in texts and b in texts]
        # By text, so that the order of free steps owes nothing to their ids.
        ids = sorted(texts, key=texts.__getitem__)
        earlier = {b: [a for a in ids if (a, b) in edges] for b in ids}
        try:
            order = list(TopologicalSorter(earlier).static_order())
        except CycleError:
            continue
        record = script_record(entry["scenario"], [[" ".join(texts[i].split())] for i in order])
        record["scripts"][0]["edges"] = sorted([order.index(a), order.index(b)] for a, b in edges)
        yield record


def read_written(path: Path) -> Iterator[Record]:
    """Yield the model-written scripts of assets/scripts. docs/data.md describes their format."""
    for _, entry in read_jsonl(path):
        record = script_record(entry["names"][0], entry["steps"])
        script = record["scripts"][0]
        for i in entry.get("optional", ()):
            script["steps"][i]["optional"] = True
        tiers: list[list[int]] = []
        for i in range(len(entry["steps"])):
            if tiers and i in entry.get("free", ()):
                tiers[-1].append(i)
            else:
                tiers.append([i])
        script["edges"] = [
            [i, j] for a, b in zip(tiers, tiers[1:], strict=False) for i in a for j in b
        ]
        yield {**record, "names": entry["names"]}


def _text_of(item: ElementTree.Element) -> str:
    return " ".join((item.get("original") or item.get("text") or "").split())
