"""A new virtual environment outside the checkout, without torch."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

# Run as sitecustomize, this makes any use of the network fail.
NO_NETWORK = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the network was used")
sys.addaudithook(refuse)
"""


def run(*command, **settings):
    return subprocess.run(command, capture_output=True, encoding="utf-8", **settings)


def check(*command, **settings):
    done = run(*command, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with a repository of the working tree, and the library installed from it by git."""
    home = tmp_path_factory.mktemp("home")
    for name in check("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (home / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, home / "repo" / name)
    git = ("git", "-C", home / "repo", "-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        check(*git, *step)
    check(sys.executable, "-m", "venv", home / "venv")
    check(home / "venv/bin/pip", "install", "--no-compile", f"git+{(home / 'repo').as_uri()}")
    (home / "sitecustomize.py").write_text(NO_NETWORK)
    return home


def offline(home):
    return {"cwd": home, "env": os.environ | {"PYTHONPATH": str(home)}}


def assert_parses(home):
    command = (home / "venv/bin/scriptframe", "parse", "--format", "jsonl")
    record = json.loads(check(*command, input="Müller crossed.", **offline(home)))
    assert record["frames"][0]["name"] == "Pass"
    assert "<style>" in check(*command[:-1], "html", input="Corner", **offline(home))
    assert "torch" not in check(home / "venv/bin/pip", "freeze")


def test_an_install_from_git_parses(home):
    assert_parses(home)


def test_the_wheel_parses(home):
    check(sys.executable, "-m", "build", "--wheel", "-o", home / "dist", home / "repo")
    (wheel,) = (home / "dist").glob("*.whl")
    assert wheel.stat().st_size < 95_000_000
    check(home / "venv/bin/pip", "install", "--force-reinstall", "--no-deps", wheel)
    assert_parses(home)


def test_spacy_load_needs_no_import_of_ours(home):
    check(home / "venv/bin/pip", "install", *(home / "repo/packages").iterdir())
    program = "import spacy; print(spacy.load('xx_kicktionary')('Müller crossed.')._.frames)"
    out = check(home / "venv/bin/python", "-c", program, **offline(home))
    assert out == "(Pass('crossed', PASSER='Müller'),)\n"
    program = (
        "import spacy; nlp = spacy.load('en_scripts');"
        "doc = nlp.make_doc('dry off\\nfill the tub');"
        "doc._.main_event = 'take a bath'; print(nlp(doc)._.scripts)"
    )
    out = check(home / "venv/bin/python", "-c", program, **offline(home))
    assert out == "(take a bath('fill the tub' → 'dry off'),)\n"


def test_other_pipelines_do_not_pay_for_our_imports(home):
    program = "import spacy, sys; print(spacy.blank('en')('a')._.frames, *sys.modules)"
    frames, *modules = check(home / "venv/bin/python", "-c", program, cwd=home).split()
    assert frames == "()"
    assert not {"onnxruntime", "pyarrow", "tokenizers"} & set(modules)


@pytest.mark.parametrize(
    "command",
    [("spacy", "train", "repo/configs/frames.cfg"), ("scriptframe", "export", "model", "out")],
)
def test_training_without_the_extra_says_what_to_install(home, command):
    done = run(home / "venv/bin" / command[0], *command[1:], cwd=home)
    assert done.returncode != 0
    assert '".[train]"' in done.stderr
