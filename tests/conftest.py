import io
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import spacy_scriptframe
from spacy_scriptframe import cli
from spacy_scriptframe.corpora.convert_scripts import convert_scripts
from spacy_scriptframe.corpora.kicktionary import read_kicktionary

ROOT = Path(__file__).parent.parent
TINY = ROOT / "tests/data/mirror/example/tiny/0/kicktionary.xml"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def outline(doc):
    """A Doc's frames in words, without scores or offsets."""
    return [
        (f.name, [t.text for t in f.target], [(r.name, r.span.text) for r in f.roles])
        for f in doc._.frames
    ]


@pytest.fixture(scope="session")
def nlp():
    return spacy_scriptframe.load("xx_kicktionary")


@pytest.fixture(scope="session")
def everyday():
    return spacy_scriptframe.load("en_scripts")


@pytest.fixture(scope="session")
def restored(nlp):
    from spacy_scriptframe.runtime.export import restore

    return restore(nlp)


@pytest.fixture(scope="session")
def encoder(restored, tmp_path_factory):
    """The shipped encoder as a Hugging Face folder: a real model that needs no network."""
    from spacy_scriptframe.runtime.transformer import save_encoder

    folder = tmp_path_factory.mktemp("encoder")
    save_encoder(restored.get_pipe("frame_tagger").model, folder)
    return folder


@pytest.fixture(scope="session")
def tiny_bert(everyday, tmp_path_factory):
    """An untrained masked LM with BERT's vocabulary."""
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny_bert")
    vocabulary = everyday.get_pipe("script_inducer").model.graphs.tokenizer.get_vocab()
    BertTokenizer(vocabulary).save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    BertForMaskedLM(BertConfig(num_hidden_layers=1, **shape)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def script_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    convert_scripts(ROOT / "tests/data/mirror", ROOT / "tests/data/scripts", folder)
    return folder


@pytest.fixture
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def records():
    return read_kicktionary(TINY).records


class Result(NamedTuple):
    out: str
    error: str | None

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def scriptframe(monkeypatch, capsys):
    """Run the command in this process. `error` is what it says, if it does not succeed."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["scriptframe", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            cli.main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return Result(out, None if not code else code if isinstance(code, str) else err.strip())

    return run
