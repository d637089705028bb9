import json
import select
import subprocess
import sys

import pytest
import spacy

from spacy_scriptframe import to_record

TEXT = "Müller crossed from the right."
RECORD = json.dumps({"text": TEXT}) + "\n"

pytestmark = pytest.mark.usefixtures("in_a_scratch_folder")


def parsed(result):
    assert result.error is None
    return result.records


def test_the_table_shows_each_frame_under_its_sentence(scriptframe):
    title, sentence, row = scriptframe("parse", stdin=TEXT.encode()).out.splitlines()[:3]
    assert (title, sentence) == ("# <stdin>", TEXT)
    assert row.split()[:2] == ["Pass", "crossed"]
    assert row.endswith("PASSER: Müller | SOURCE: from the right")


def test_control_codes_do_not_reach_the_terminal(scriptframe):
    out = scriptframe("parse", stdin=f"\x1b[2J\u202e{TEXT}".encode()).out
    assert "\\u001b[2J\\u202e" in out
    assert "\x1b" not in out


def test_jsonl_keeps_order_other_fields_and_exact_offsets(scriptframe, tmp_path, nlp):
    lines = [{"id": 1, "body": f"⚽ {TEXT}"}, {"id": None, "body": ""}]
    (tmp_path / "in.jsonl").write_text("\n\n".join(map(json.dumps, lines)))
    found = parsed(scriptframe("parse", "in.jsonl", "--text-field", "body", "--format", "jsonl"))
    assert found == [line | to_record(nlp(line["body"])) for line in lines]
    assert found[0]["frames"][0]["target"] == [{"start": 9, "end": 16, "text": "crossed"}]


def test_text_files_as_windows_saves_them(scriptframe, tmp_path):
    text = f"{TEXT}\r\n\r\nCorner"
    (tmp_path / "in").mkdir()
    (tmp_path / "in/REPORT.TXT").write_bytes(text.encode("utf-8-sig"))
    assert [r["text"] for r in parsed(scriptframe("parse", "in", "--format", "jsonl"))] == [text]
    by_line = parsed(scriptframe("parse", "in", "--lines", "--format", "jsonl"))
    assert [record["text"] for record in by_line] == [TEXT, "Corner"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", None, "a.txt: no such file"),
        ("a.jsonl", '\n{"text": ', "a.jsonl:2: not valid JSON"),
        ("a.jsonl", "[1]", "a.jsonl:1: expected a JSON object"),
        ("a.jsonl", '{"body": "x"}', "a.jsonl:1: no field 'text'"),
        ("a.jsonl", '{"text": null}', "a.jsonl:1: the field 'text' is null"),
        ("a.jsonl", '{"text": "\\ud83d"}', "a.jsonl:1: the text holds half of a surrogate"),
        ("a.txt", "a " * 500_001, "a.txt: the text is past the limit of 1,000,000 characters"),
        ("a.txt", f"ok\n{TEXT}".encode("cp1252"), "a.txt:2: not UTF-8"),
        ("a.txt", "Corner".encode("utf-16-le"), "a.txt:1: holds NUL bytes"),
        ("a.pdf", "%PDF", "a.pdf: cannot read .pdf"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_line_with_place_and_cause(
    scriptframe, tmp_path, name, content, message
):
    if content is not None:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    error = scriptframe("parse", name, "-o", "out.jsonl").error
    assert error.startswith(f"scriptframe: {message}")
    assert "\n" not in error
    assert not list(tmp_path.glob("out*"))


def test_an_unknown_model_is_named(scriptframe):
    assert "xx_nothing: neither" in scriptframe("parse", "--model", "xx_nothing").error


def test_an_output_file_is_replaced_only_when_asked(scriptframe, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_text("mine")
    assert "exists" in scriptframe("parse", "-o", output, stdin=b"Corner").error
    assert output.read_text() == "mine"
    assert scriptframe("parse", "-o", output, "--overwrite", stdin=b"Corner").error is None
    assert json.loads(output.read_text())["text"] == "Corner"


def test_a_bad_record_is_reported_and_the_rest_is_parsed():
    command = [sys.executable, "-m", "spacy_scriptframe", "parse", "--input-format", "jsonl"]
    done = subprocess.run(
        command, input=f"{RECORD}{{\n{RECORD}", capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 1
    assert done.stdout.count(TEXT) == 2
    assert done.stderr.startswith("scriptframe: <stdin>:2: not valid JSON")
    assert done.stderr.count("\n") == 1


def test_a_teacher_completes_labels_and_keeps_those_of_people(scriptframe, tmp_path):
    human = {"name": "Trick", "target": [{"start": 7, "end": 14}]}
    record = {"text": "Müller crossed the ball.", "frames": [human], "partial": True}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert scriptframe("label", "xx_kicktionary", "a.jsonl", "-o", "out").error is None
    labelled = json.loads((tmp_path / "out/a.jsonl").read_text())
    assert [frame["name"] for frame in labelled["frames"]] == ["Trick", "Ball"]
    assert not labelled["partial"]
    assert (
        "would replace an input"
        in scriptframe("label", "xx_kicktionary", "a.jsonl", "-o", ".").error
    )


def test_earlier_labels_are_replaced_but_other_data_is_not(scriptframe):
    def parse(**fields):
        line = json.dumps({"text": TEXT, **fields}).encode()
        return scriptframe("parse", "--input-format", "jsonl", "--format", "jsonl", stdin=line)

    assert parsed(parse(frames=[], partial=True)) == parsed(parse())
    assert "would overwrite the field 'frames'" in parse(frames=[101, 102]).error


def test_a_pipeline_without_the_tagger_is_refused(scriptframe, tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    assert "no frame_tagger" in scriptframe("parse", "--model", tmp_path / "blank").error


def test_a_live_line_is_parsed_before_the_input_ends():
    command = [sys.executable, "-m", "spacy_scriptframe", "parse", "--lines", "--format", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"Corner\n")
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 120)[0]
        assert json.loads(process.stdout.readline())["text"] == "Corner"


def test_the_output_is_never_an_input_and_stays_private(scriptframe, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(TEXT)
    (tmp_path / "in/._a.txt").write_bytes(b"\0\5")
    assert scriptframe("parse", "in", "-o", "in/out.ndjson").error is None
    for source, output in (("in", "in/out.ndjson"), ("in/a.txt", "in/a.txt")):
        assert "is also an input" in scriptframe("parse", source, "-o", output, "--overwrite").error
    output = tmp_path / "in/out.ndjson"
    output.chmod(0o600)
    assert scriptframe("parse", "in/a.txt", "-o", output, "--overwrite").error is None
    assert json.loads(output.read_text())["text"] == TEXT
    assert output.stat().st_mode & 0o777 == 0o600


def test_a_damaged_model_is_named(scriptframe, nlp, tmp_path):
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "model/frame_tagger/model/tag.onnx").write_bytes(b"cut")
    assert "frame_tagger/model: damaged" in scriptframe("parse", "--model", "model").error
