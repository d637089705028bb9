import json

import numpy as np
import onnx
import pytest
import spacy
from conftest import outline
from onnx.numpy_helper import to_array
from spacy.training import Example

from spacy_scriptframe import induce, to_doc
from spacy_scriptframe.loading import PIPELINES
from spacy_scriptframe.runtime.export import export, restore

TEXTS = [
    "Okonjo headed home after Müller had crossed from the right.",
    "Kranz blockte den Schuss von Osei ab.",
    "Corner",
    "El portero paró el penalti.",
]


def assert_alike(one, other):
    for a, b in zip(one.pipe(TEXTS), other.pipe(TEXTS), strict=True):
        assert outline(a) == outline(b)
        assert repr(a._.scripts) == repr(b._.scripts)
        scores = [frame.score for frame in a._.frames]
        assert scores == pytest.approx([frame.score for frame in b._.frames], abs=0.08)


def test_the_way_back_into_torch_parses_alike(nlp, restored):
    assert_alike(nlp, restored)


def test_torch_forks_after_it_has_run(restored):
    alone = [outline(restored(text)) for text in TEXTS]
    assert list(map(outline, restored.pipe(TEXTS, n_process=2, batch_size=1))) == alone


def test_training_goes_on_from_the_shipped_weights(scriptframe, tmp_path):
    assert scriptframe("restore", "xx_kicktionary", tmp_path / "torch").error is None
    nlp = spacy.load(tmp_path / "torch")
    frame = {"name": "Trick", "target": [{"start": 5, "end": 12}]}
    record = {"text": "Osei blorped twice.", "frames": [frame]}
    optimizer = spacy.registry.optimizers.get("spacy_scriptframe.AdamW.v1")(1e-3, 2e-5, 10)
    for _ in range(10):
        nlp.update([Example(nlp.make_doc(record["text"]), to_doc(nlp, record))], sgd=optimizer)
        optimizer.step_schedules()
    assert [found[:2] for found in outline(nlp(record["text"]))] == [("Trick", ["blorped"])]
    assert "Set_Piece" in [name for name, _, _ in outline(nlp("Moreau takes the free kick."))]


def test_export_trims_the_vocabulary_and_parses_alike(restored):
    exported = export(restored, pieces=30_000, texts=TEXTS)
    files = exported.get_pipe("frame_tagger").model.graphs.files
    assert len(json.loads(files["tokenizer.json"])["model"]["vocab"]) == 30_000
    assert not any(b"site-packages" in data for data in files.values())
    assert_alike(exported, restored)


def test_en_scripts_goes_back_into_torch_and_out_again(everyday):
    steps = ["dry off", "buy a ticket", "fill the tub", "get in"]
    in_torch = restore(everyday)
    shipped, *others = (
        induce("take a bath", steps, nlp=nlp) for nlp in (everyday, in_torch, export(in_torch))
    )
    for other in others:
        assert repr(other) == repr(shipped)
        scores = [step.score for step in shipped.steps]
        assert [step.score for step in other.steps] == pytest.approx(scores, abs=0.08)


@pytest.mark.parametrize("name", ["read", "tag", "passages", "encode"])
def test_no_pair_of_int8_products_can_saturate_without_vnni(name):
    graph = onnx.load(next(PIPELINES.rglob(f"{name}.onnx"))).graph
    weights = [to_array(t) for t in graph.initializer if t.name.endswith("_quantized")]
    largest = max(np.abs(matrix.astype(int)).max() for matrix in weights)
    assert 2 * 255 * largest <= np.iinfo(np.int16).max


def test_export_does_not_replace_a_folder_of_other_files(scriptframe, tmp_path):
    spacy.blank("xx").to_disk(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a pipeline" in scriptframe("export", "xx_kicktionary", tmp_path).error
    assert (tmp_path / "notes.txt").read_text() == "mine"
