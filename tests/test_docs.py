import doctest
import re
import shlex

import pytest
import spacy
from conftest import ROOT

import spacy_scriptframe
from spacy_scriptframe.evaluation.report import fill

PAGES = [
    ROOT / "README.md",
    *ROOT.glob("docs/*.md"),
    *ROOT.glob("spacy_scriptframe/pipelines/*.md"),
]


def blocks(language):
    found = ((p, re.findall(rf"(?s)```{language}\n(.*?)```", p.read_text("utf-8"))) for p in PAGES)
    return [pytest.param(texts, id=page.name) for page, texts in found if texts]


def without_scores(text):
    return re.sub(r"\b[01]\.\d+", "score", text).split()


@pytest.mark.parametrize("examples", blocks("pycon"))
def test_python_examples(examples, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    # What the folders in packages/ do, which test_install.py checks.
    monkeypatch.setattr(spacy.util, "is_package", ("xx_kicktionary", "en_scripts").__contains__)
    monkeypatch.setattr(spacy.util, "load_model_from_package", spacy_scriptframe.load)
    test = doctest.DocTestParser().get_doctest("\n".join(examples), {}, "page", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@pytest.mark.parametrize("sessions", blocks("console"))
def test_command_line_examples(sessions, scriptframe, monkeypatch):
    monkeypatch.chdir(ROOT)
    for session in sessions:
        command, _, shown = session.partition("\n")
        echo, _, arguments = command.rpartition("scriptframe ")
        stdin = "".join(re.findall(r'echo "(.*)"', echo))
        result = scriptframe(*shlex.split(arguments), stdin=f"{stdin}\n".encode())
        assert without_scores(result.error or result.out) == without_scores(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_match_the_metrics_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert fill(text, ROOT / "metrics") == text
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link
