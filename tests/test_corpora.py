import json
import shutil
import zipfile
from collections import Counter

import pytest
from conftest import ROOT, TINY, outline
from spacy.tokens import DocBin

from spacy_scriptframe import InputError
from spacy_scriptframe.corpora.framenet import read_framenet
from spacy_scriptframe.corpora.kicktionary import split_of
from spacy_scriptframe.corpora.labels import text_hash
from spacy_scriptframe.corpora.texts import read_passages
from spacy_scriptframe.io.reading import read_jsonl, read_labelled
from spacy_scriptframe.io.writing import write_jsonl
from spacy_scriptframe.loading import blank
from spacy_scriptframe.records import places

MANIFEST = ROOT / "tests/data/tiny.sha256"
FRAMENET = """<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">
<sentence><text>Ana gave it away .</text>
  <annotationSet status="UNANN" frameName="Other">
    <layer rank="1" name="Target"><label start="0" end="2" name="Target"/></layer>
  </annotationSet>
  <annotationSet status="MANUAL" frameName="Giving">
    <layer rank="1" name="Target">
      <label start="4" end="7" name="Target"/><label start="12" end="15" name="Target"/>
    </layer>
    <layer rank="1" name="FE">
      <label start="0" end="3" name="Donor"/><label itype="INI" name="Recipient"/>
    </layer>
    <layer rank="2" name="FE"><label start="9" end="10" name="Theme"/></layer>
  </annotationSet>
</sentence>
<sentence><text>Nothing here .</text></sentence>
</fullTextAnnotation>"""


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")


def test_the_markups_spaces_are_gone(records):
    assert {record["text"] for record in records} >= {
        "Okonjo crossed from the left.",
        "Varga's cross found nobody.",
        "In der 9. Minute blockte Wendt den Heber ab, mehr nicht.",
        "Der Wendt-Pass kam nicht an.",
        "On a salué l'arrêt de Perrot.",
    }


def test_the_split_ignores_spacing_and_has_the_stated_shares():
    assert all(split_of(f"a {i} .") == split_of(f"a{i}.") for i in range(50))
    shares = Counter(split_of(str(i)) for i in range(10_000))
    assert shares == pytest.approx({"train": 8500, "dev": 500, "test": 1000}, abs=100)


def test_the_converter_reports_and_loses_no_span(scriptframe, records, tmp_path):
    out = scriptframe("convert-kicktionary", TINY, tmp_path).out
    for line in (
        "1  merged: examples that repeat a sentence",
        "1  repaired: spans inside a token",
        "1  skipped: examples with no frame",
        "1  skipped: examples with no target",
        "1  skipped: roles with an empty or stray name",
    ):
        assert line in out
    vocab = blank().vocab
    docs = [
        d for path in tmp_path.glob("*.spacy") for d in DocBin().from_disk(path).get_docs(vocab)
    ]
    spans = sum(len(f.target) + len(f.roles) for doc in docs for f in doc._.frames)
    assert spans == sum(1 for record in records for _ in places(record))
    assert [("Pass", ["pass"], [("PASSER", "von Kranz")])] in map(outline, docs)
    assert all(doc._.frames_partial for doc in docs)


def test_fetch_checks_the_hash(scriptframe, monkeypatch, tmp_path):
    mirror, folder = shutil.copytree(ROOT / "tests/data/mirror", tmp_path / "m"), tmp_path / "f"
    monkeypatch.setenv("SCRIPTFRAME_MIRROR", str(mirror))
    name = "example/tiny/0/kicktionary.xml"
    write(folder, name, "damaged")
    assert scriptframe("fetch", MANIFEST, folder).error is None
    assert (folder / name).read_bytes() == TINY.read_bytes()

    write(mirror, name, "tampered")
    assert "its SHA-256 is" in scriptframe("fetch", MANIFEST, tmp_path / "new").error
    assert not (tmp_path / "new" / name).exists()
    (mirror / name).unlink()
    assert "No such file" in scriptframe("fetch", MANIFEST, tmp_path / "new").error


def test_framenet_reads_from_a_folder_or_a_zip(tmp_path):
    write(tmp_path, "release/fulltext/Story.xml", FRAMENET)
    with zipfile.ZipFile(tmp_path / "release.zip", "w") as archive:
        archive.writestr("framenet_v17/fulltext/Story.xml", FRAMENET)
    for name in ("release", "release.zip"):
        (record,) = read_framenet(tmp_path / name, Counter())
        assert record["document"] == "Story"
        assert record["frames"] == [
            {
                "name": "Giving",
                "target": [{"start": 4, "end": 8}, {"start": 12, "end": 16}],
                "roles": [{"name": "Donor", "start": 0, "end": 3}],
            }
        ]
    with pytest.raises(InputError, match="neither a zip"):
        list(read_framenet(tmp_path / "absent.zip", Counter()))


@pytest.fixture
def downloads(tmp_path):
    def match(i):
        lines = [[[], f"Second of {i}."], [[], f"First of {i}."]]
        return {"id": i, "data": {"commentary": lines, "news": [f"Report of {i}."]}}

    folder = tmp_path / "downloads"
    write(folder, "krystalan/goal/0/data/goal.json", json.dumps(list(map(match, range(32)))))
    half = {"match_id": "m", "text": "[17] A B 100 1: Anstoß. 16: tor (A) 45+1: Es steht 1:0."}
    write(folder, "DarthLP/BundesligaBert/0/data/kaggle_export/train.json", json.dumps([half]))
    speech = {"segments": {"0": [0, 1, "il centre"], "1": [1, 2, "au second poteau"]}}
    write(folder, "SoccerNet/sn-echoes/0/match/1_asr.json", json.dumps(speech))
    write(folder, "sharpfun/potsdam_soccer/0/data/input/match/feed", "90+4'\n\n\tFull time\n")
    write(
        folder,
        "UniversalDependencies/UD/0/en.conllu",
        "# sent_id = 1\n# text = It rained.\n1\tIt\n",
    )
    return folder


def test_unlabelled_text_leaves_out_markup_and_the_reserved_matches(downloads):
    assert [passage.text for passage in read_passages(downloads)] == [
        *(f"{what} of {i}." for i in (0, 1) for what in ("First", "Second", "Report")),
        *("Anstoß.", "Es steht 1:0.", "il centre au second poteau", "Full time", "It rained."),
    ]


def test_labels_join_their_text_and_nothing_held_out_is_trained_on(
    scriptframe, downloads, records, tmp_path
):
    held = next(record["text"] for record in records if split_of(record["text"]) == "test")
    model_frames = [
        {"frame": "Shot", "target": [[8, 13]], "roles": []},
        {
            "frame": "Save",
            "happened": False,
            "target": [[14, 19]],
            "roles": [["GOALKEEPER", 20, 26]],
        },
    ]
    completed = {"hash": text_hash("Varga's cross found nobody."), "frames": model_frames}
    labels = [
        {**completed, "split": "train", "order": [[[0], [1]]], "outcomes": ["Save"]},
        {"hash": text_hash("First of 0."), "document": "0", "split": "dev", "frames": []},
        {"text": held, "split": "train", "frames": []},
        {"text": held.upper(), "split": "train", "frames": []},
    ]
    write_jsonl(tmp_path / "labels/set.jsonl", labels)
    out = tmp_path / "corpus"
    assert scriptframe("convert-labels", TINY, downloads, out, tmp_path / "labels").error is None

    (record,) = read_labelled(out / "set.jsonl")
    assert [frame["name"] for frame in record["frames"]] == ["Pass", "Save"]
    assert record["frames"][1]["roles"][0]["type"] == "Player"
    assert [step["happened"] for step in record["scripts"][0]["steps"]] == [True, False]
    assert record["text"] not in [r["text"] for r in read_labelled(out / "partial.jsonl")]
    assert {r["document"] for _, r in read_jsonl(out / "unlabelled/goal.jsonl")} == {"1"}
    assert [r["text"] for r in read_labelled(out / "eval/set.jsonl")] == ["First of 0."]

    write_jsonl(tmp_path / "labels/set.jsonl", [{"hash": "0123", "frames": []}])
    error = scriptframe("convert-labels", TINY, downloads, out, tmp_path / "labels").error
    assert "set.jsonl:1: '0123'" in error


def test_the_committed_labels_fit_the_shipped_ontology_and_hold_no_corpus_text(nlp):
    known = nlp.get_pipe("frame_tagger").ontology.frames
    for path in (ROOT / "assets/labels").glob("*.jsonl"):
        for place, labels in read_jsonl(path):
            assert ("text" in labels) == ("style" in labels) != ("hash" in labels), place
            for frame in labels["frames"] if labels["split"] == "train" else ():
                assert frame["frame"] in known, place


def test_framenet_is_split_by_document(scriptframe, tmp_path):
    documents = {"train": "Story", "dev": "KBEval__MIT", "test": "KBEval__atm"}
    for name in documents.values():
        write(tmp_path, f"release/fulltext/{name}.xml", FRAMENET)
    assert scriptframe("convert-framenet", tmp_path / "release", tmp_path).error is None
    for split, name in documents.items():
        assert [r["document"] for r in read_labelled(tmp_path / f"{split}.jsonl")] == [name]
