"""The project's workflows and `spacy train`, on the tiny corpus."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
import srsly
from conftest import ROOT, TINY
from spacy.cli.train import train
from transformers import AutoModel, AutoTokenizer, BertConfig, BertForMaskedLM

from spacy_scriptframe.io.reading import read_labelled
from spacy_scriptframe.io.writing import write_jsonl
from spacy_scriptframe.training import resume

NAME = "components.frame_tagger.model.tok2vec.name"


@pytest.fixture(scope="module")
def tiny_encoder(encoder, tmp_path_factory):
    """An untrained masked LM, small enough to train and save in no time."""
    folder = tmp_path_factory.mktemp("tiny_encoder")
    tokenizer = AutoTokenizer.from_pretrained(encoder, mask_token="<mask>")
    tokenizer.save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **shape)
    BertForMaskedLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def corpus(scriptframe, tmp_path):
    assert scriptframe("convert-kicktionary", TINY, tmp_path / "corpus").error is None
    return tmp_path / "corpus"


def test_project_run_all(tiny_encoder, tiny_bert, tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    variables = {
        "manifest": ROOT / "tests/data/tiny.sha256",
        "kicktionary": "assets/downloads/example/tiny/0/kicktionary.xml",
        "encoder": tiny_encoder,
        "steps": 150,
        "script_manifest": ROOT / "tests/data/scripts/scripts.sha256",
        "script_assets": ROOT / "tests/data/scripts",
        "script_encoder": tiny_bert,
        "script_steps": 20,
    }
    subprocess.run(
        [sys.executable, "-m", "spacy", "project", "run", "all", tmp_path]
        + [f"--vars.{name}={value}" for name, value in variables.items()],
        env=os.environ | {"SCRIPTFRAME_MIRROR": str(ROOT / "tests/data/mirror")},
        check=True,
    )
    assert json.loads((tmp_path / "training/human/test.json").read_text())["frame_f"] > 0
    (wheel,) = tmp_path.glob("dist/*/dist/xx_kicktionary_trf-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    assert "spacy-scriptframe[train]" in next(tmp_path.glob("site/*/METADATA")).read_text()
    program = (
        "import spacy; print(spacy.load('xx_kicktionary_trf')('Diallo crossed twice.')._.frames)"
    )
    out = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "site", text=True)
    assert "Pass('crossed'" in out
    assert "order" in json.loads((tmp_path / "training/scripts/test.json").read_text())["scores"]
    assert len(list(tmp_path.glob("dist/*/dist/en_scripts_trf-*.whl"))) == 1


def test_every_command_of_the_project_is_in_a_workflow_and_names_real_files():
    project = srsly.read_yaml(ROOT / "project.yml")
    steps = {step for workflow in project["workflows"].values() for step in workflow}
    assert steps == {command["name"] for command in project["commands"]}
    for path in re.findall(r"\b(?:configs|assets)/(?!downloads)[\w./]+", str(project)):
        assert (ROOT / path).exists(), path


def test_an_interrupted_run_goes_on_from_its_checkpoint(
    corpus, tiny_encoder, monkeypatch, tmp_path
):
    settings = {
        "paths.corpus": str(corpus),
        "paths.dev": str(corpus / "dev.spacy"),
        "paths.checkpoint": str(tmp_path / "model-last"),
        "training.max_steps": 12,
        NAME: str(tiny_encoder),
    }
    count_step, seen = resume.count_step, []

    def run(stop_at=None, **changes):
        def spy(nlp, info):
            count_step(nlp, info)
            bias = nlp.get_pipe("frame_tagger").model.shims[0]._model.frame.bias
            seen.append((nlp.meta[resume.KEY]["step"], bias.tolist()))
            if info["step"] == stop_at:
                raise KeyboardInterrupt

        seen.clear()
        monkeypatch.setattr(resume, "count_step", spy)
        train(ROOT / "configs/frames.cfg", tmp_path, overrides=settings | changes)

    with pytest.raises(KeyboardInterrupt):
        run(stop_at=5)
    left_off = seen[-1]
    with pytest.raises(KeyboardInterrupt):
        run(stop_at=2)
    assert seen[0] == left_off
    run()
    assert [step for step, _ in seen] == list(range(7, 13))
    assert spacy.load(tmp_path / "model-last").resume_training().learn_rate > 0

    with pytest.raises(KeyboardInterrupt):
        run(stop_at=3)
    run(**{"training.dropout": 0.2})
    assert seen[0][0] == 0, "another config starts anew"


def test_a_teacher_is_distilled_refined_calibrated_and_exported(
    scriptframe, corpus, tiny_encoder, tmp_path
):
    assert (
        scriptframe("label", "xx_kicktionary", corpus / "train.jsonl", "-o", tmp_path).error is None
    )
    shared = {
        "paths.corpus": str(tmp_path),
        "paths.dev": str(corpus / "dev.spacy"),
        "corpora.train.shares": {"train": 1},
        "training.batcher.size": 8,
    }
    layers = "components.frame_tagger.model.tok2vec.layers"
    student = {NAME: str(tiny_encoder), layers: [0], "training.max_steps": 150}
    train(ROOT / "configs/student.cfg", tmp_path / "student", overrides=shared | student)
    source = {"components.frame_tagger.source": str(tmp_path / "student/model-last")}
    refine = shared | source | {"training.max_steps": 5}
    train(ROOT / "configs/refine.cfg", tmp_path / "refine", overrides=refine)
    write_jsonl(corpus / "eval/full.jsonl", read_labelled(tmp_path / "train.jsonl"))
    for command in (
        ("calibrate", tmp_path / "refine/model-last", tmp_path / "fit", corpus / "eval/full.jsonl"),
        ("export", tmp_path / "fit", tmp_path / "fast"),
        ("evaluate", tmp_path / "fast", corpus, "-o", tmp_path / "metrics.json"),
    ):
        assert scriptframe(*command).error is None
    fitted, fast = (
        spacy.load(tmp_path / name).get_pipe("frame_tagger") for name in ("fit", "fast")
    )
    assert fitted.cfg["frame_calibration"] == fast.cfg["frame_calibration"] != [1, 0]
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    value, low, high = metrics["full"]["fulltext_f"]
    assert value > 0.5 and low <= value <= high
    assert metrics["threshold"] == fitted.threshold


def test_adapting_changes_the_encoder_but_not_its_embeddings(
    scriptframe, corpus, tiny_encoder, tmp_path
):
    output = tmp_path / "adapted"
    assert scriptframe("adapt", tiny_encoder, corpus / "train.jsonl", "-o", output).error is None
    before, after = (AutoModel.from_pretrained(f).state_dict() for f in (tiny_encoder, output))
    changed = {name for name in before if not before[name].equal(after[name])}
    assert "encoder.layer.0.output.dense.weight" in changed
    assert "embeddings.word_embeddings.weight" not in changed
