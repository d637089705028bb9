"""Read the full-text documents of Berkeley FrameNet 1.7, from its zip or an unpacked folder."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ..errors import InputError
from ..records import FrameRecord, Record

# The usual split, which is Open-SESAME's. Every other document is for training.
DEV_DOCUMENTS = """
    ANC__110CYL072 KBEval__MIT LUCorpus-v0.3__20000415_apw_eng-NEW
    LUCorpus-v0.3__ENRON-pearson-email-25jul02 Miscellaneous__Hijack
    NTI__NorthKorea_NuclearOverview NTI__WMDNews_062606 PropBank__TicketSplitting
"""
TEST_DOCUMENTS = """
    ANC__110CYL067 ANC__110CYL069 ANC__112C-L013 ANC__IntroHongKong ANC__StephanopoulosCrimes
    ANC__WhereToHongKong KBEval__Brandeis KBEval__Stanford KBEval__atm KBEval__cycorp KBEval__parc
    KBEval__utd-icsi LUCorpus-v0.3__20000410_nyt-NEW LUCorpus-v0.3__AFGP-2002-602187-Trans
    LUCorpus-v0.3__IZ-060316-01-Trans-1 LUCorpus-v0.3__SNO-525 LUCorpus-v0.3__enron-thread-159550
    LUCorpus-v0.3__sw2025-ms98-a-trans.ascii-1-NEW Miscellaneous__Hound-Ch14
    Miscellaneous__SadatAssassination NTI__NorthKorea_Introduction NTI__Syria_NuclearOverview
    PropBank__AetnaLifeAndCasualty
"""


def split_of_document(name: str) -> str:
    if name in TEST_DOCUMENTS.split():
        return "test"
    return "dev" if name in DEV_DOCUMENTS.split() else "train"


def read_framenet(path: Path, report: Counter[str]) -> Iterator[Record]:
    """Yield a record for each sentence that has a frame, with its `document`."""
    documents = sorted(_documents(path))
    if not documents:
        raise InputError(f"{path}: holds no fulltext/*.xml")
    for name, xml in documents:
        try:
            root = ElementTree.fromstring(xml)
        except ElementTree.ParseError as error:
            raise InputError(f"{path}: {name}: not valid XML: {error}") from error
        for sentence in root.iterfind("{*}sentence"):
            text = sentence.findtext("{*}text", "")
            sets = sentence.iterfind("{*}annotationSet[@frameName]")
            frames = [frame for one in sets if (frame := _frame(one, text, report))]
            report["read: sentences" if frames else "skipped: sentences with no frame"] += 1
            if frames:
                yield {"text": text, "lang": "en", "document": name, "frames": frames}


def _documents(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        yield from ((file.stem, file.read_bytes()) for file in path.rglob("fulltext/*.xml"))
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = (name for name in archive.namelist() if Path(name).match("fulltext/*.xml"))
            yield from ((Path(name).stem, archive.read(name)) for name in names)
    else:
        raise InputError(f"{path}: neither a zip file nor a folder")


def _frame(annotation: ElementTree.Element, text: str, report: Counter[str]) -> FrameRecord | None:
    if annotation.get("status") == "UNANN":
        report["skipped: UNANN annotation sets"] += 1
        return None
    target = [{"start": s, "end": e} for _, s, e in _labels(annotation, "Target", text, report)]
    if not target:
        report["skipped: annotation sets with no target"] += 1
        return None
    roles = [
        {"name": n, "start": s, "end": e} for n, s, e in _labels(annotation, "FE", text, report)
    ]
    return {"name": annotation.attrib["frameName"], "target": target, "roles": roles}


def _labels(
    annotation: ElementTree.Element, layer: str, text: str, report: Counter[str]
) -> Iterator[tuple[str, int, int]]:
    """Yield the labels of rank 1. Null instantiations have no offsets, and `end` is inclusive."""
    for label in annotation.iterfind(f"{{*}}layer[@name='{layer}'][@rank='1']/{{*}}label[@start]"):
        start = int(label.attrib["start"])
        words = text[start : int(label.attrib["end"]) + 1]
        if words.strip():
            start += len(words) - len(words.lstrip())
            yield label.attrib["name"], start, start + len(words.strip())
        else:
            report["skipped: empty spans"] += 1
