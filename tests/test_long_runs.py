"""Runs that are stopped, in real processes."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("in_a_scratch_folder")

RECORDS, BAD_LINE = 3000, 5
PARSE = ("parse", "in.jsonl", "-o", "out.jsonl", "--processes", "2")
COMMAND = [sys.executable, "-m", "spacy_scriptframe"]


@pytest.fixture(autouse=True)
def ticker(in_a_scratch_folder):
    lines = [json.dumps({"n": n, "text": f"Corner {n}"}) for n in range(RECORDS)]
    lines.insert(BAD_LINE - 1, "{")
    Path("in.jsonl").write_text("\n".join(lines))


def started():
    """Start a run, and wait until it has saved some of its work."""
    process = subprocess.Popen(
        [*COMMAND, *PARSE],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while not Path("out.jsonl.part.state").exists():
        assert process.poll() is None
        time.sleep(0.005)
    return process


def assert_resumes(scriptframe):
    assert not Path("out.jsonl").exists()
    assert "go on with --resume" in scriptframe(*PARSE).error
    # A marked record shows that saved work is kept, and not done again.
    work = Path("out.jsonl.part")
    work.write_bytes(work.read_bytes().replace(b"Corner 0", b"Marked 0", 1) + b'{"torn')
    assert scriptframe(*PARSE, "--resume").error.startswith(f"scriptframe: in.jsonl:{BAD_LINE}: ")
    found = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [record["n"] for record in found] == list(range(RECORDS))
    assert found[0]["text"] == "Marked 0"
    assert sorted(os.listdir()) == ["in.jsonl", "out.jsonl"]


def test_after_ctrl_c(scriptframe):
    process = started()
    os.killpg(process.pid, signal.SIGINT)
    error = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "--resume" in error and "Traceback" not in error
    assert_resumes(scriptframe)


def test_after_kill_9(scriptframe):
    process = started()
    process.send_signal(signal.SIGSTOP)
    assert "another run is writing" in scriptframe(*PARSE, "--resume").error
    process.kill()
    # This returns only when the workers, which share the pipe, have ended too.
    process.communicate(timeout=60)
    assert_resumes(scriptframe)


def fill_the_disk(scriptframe, *arguments):
    """A limit on the size of files makes a write fail midway, as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, before[1]))
    try:
        return scriptframe(*arguments).error
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_after_a_full_disk(scriptframe):
    assert "File too large" in fill_the_disk(scriptframe, *PARSE)
    assert_resumes(scriptframe)


@pytest.mark.parametrize("name", ["out.csv", "out.html.gz"])
def test_a_resumed_file_is_that_of_one_run(scriptframe, name):
    fill_the_disk(scriptframe, "parse", "in.jsonl", "-o", name)
    assert not Path(name).exists()
    scriptframe("parse", "in.jsonl", "-o", name, "--resume")
    scriptframe("parse", "in.jsonl", "-o", f"whole_{name}", "--processes", "1")
    assert Path(name).read_bytes() == Path(f"whole_{name}").read_bytes()


def test_other_input_is_not_resumed(scriptframe):
    fill_the_disk(scriptframe, *PARSE)
    saved = json.loads(Path("out.jsonl.part.state").read_text())
    Path("in.jsonl").write_text(Path("in.jsonl").read_text().replace("Corner 1", "Foul 1"))
    assert "not those of the unfinished run" in scriptframe(*PARSE, "--resume").error
    assert json.loads(Path("out.jsonl.part.state").read_text()) == saved


def test_head_ends_the_run_quietly():
    Path("in.txt").write_text("Corner\n" * 50_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "parse", "in.txt", "--lines"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
