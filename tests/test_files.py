"""Every input and output format of `scriptframe parse`, as people save and open them."""

import csv
import datetime
import gzip
import io
import json
import os
import pty
import subprocess
import sys
import termios
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin, Span

from spacy_scriptframe import frame_spans, to_record, to_rows
from spacy_scriptframe.io.reading import Source, read_items

pytestmark = pytest.mark.usefixtures("in_a_scratch_folder")

TEXT = "Müller crossed, and Osei shot."
ROWS = [{"id": "1", "text": TEXT}, {"id": "2", "text": "Corner"}]
CLEAN = f'id,text\n1,"{TEXT}"\n2,Corner\n'


def read(name, content, **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [getattr(item, "fields", str(item)) for item in Source([Path(name)], **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("A.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", CLEAN.replace("\n", "\r")),
        ("a.csv", CLEAN.replace("\n", "\n\n,\n")),
        ("a.csv", f"sep=;\nid;Text\n1;{TEXT}\n2;Corner"),
        ("a.csv", f"Ticker, round 3\n\n{CLEAN}"),
        ("a.csv", f'id, text\n1, "{TEXT}"\n2, Corner'),
        ("a.csv", CLEAN.replace("\n", ",,\n")),
        ("a.csv", CLEAN.replace("2,Corner", "text,id\nCorner,2")),
        ("a.tsv", f"id\tTEXT\n1\t{TEXT}\n2\tCorner"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())),
        ("a.JSONL.GZ", gzip.compress("\n".join(map(json.dumps, ROWS)).encode())),
        (
            "a.jsonl",
            "".join(f"\ufeff{json.dumps(row)}\r\n" for row in ROWS).replace("text", "Text"),
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_as_people_save_it_gives_the_clean_result(name, content):
    assert read(name, content) == ROWS


def test_typed_quotes_and_commas_are_text():
    said = '"What a goal," said Osei'
    assert read("a.csv", f"text\n{TEXT}\n{said}\n") == [{"text": TEXT}, {"text": said}]
    rows = read("a.tsv", f'id\ttext\n1\t"Oh no\n2\tCorner\n3\t{said}\n')
    assert [row["text"] for row in rows] == ['"Oh no', "Corner", said]
    rows = read("a.tsv", 'id\ttext\n1\t"We won.\n2\tIt was hard."\n')
    assert [row["text"] for row in rows] == ['"We won.', 'It was hard."']


def test_hidden_folders_are_not_read():
    for name in ("in/a.txt", "in/.ipynb_checkpoints/a-checkpoint.txt"):
        Path(name).parent.mkdir()
        Path(name).write_text("Corner")
    assert [item.place for item in Source([Path("in")])] == ["in/a.txt"]


CELLS = st.text(st.sampled_from('ab ,;"\n|é'), max_size=6).map(lambda cell: f"x{cell}")


@given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *rows])
    assert [tuple(item.fields.values()) for item in read_items(path)] == rows


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        ("a.csv", f"id,text\n1,{TEXT}\n2,Corner", ["a.csv:2: the row has 3 cells", ROWS[1]]),
        ("a.csv", 'id,text\n1,"Oh\n2,Corner', ["a.csv:2: a quotation mark opens", ROWS[1]]),
        (
            "a.csv",
            CLEAN.encode("cp1252"),
            ["a.csv:2: not UTF-8; name the file's encoding with --encoding", ROWS[1]],
        ),
        ("a.csv", CLEAN.encode("utf-16"), ["a.csv:1: holds NUL bytes, so not UTF-8"]),
        ("a.csv", f"id,text,\n1,{TEXT}\n2,Corner", ["a.csv:2: the row has 3 cells", ROWS[1]]),
        ("a.csv", "id,text\n1,a\0\n2,Corner", ["a.csv:2: holds NUL bytes", ROWS[1]]),
        ("a.csv", "id,body\n1,Corner", ["a.csv: no column 'text'"]),
        ("a.csv", "text,id,id\nCorner,1,2", ["a.csv:1: two columns are named 'id'"]),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:20], ["a.csv.gz: damaged or cut short"]),
        ("a.spacy", "no", ["a.spacy: not a DocBin"]),
        ("a.parquet", "no", ["a.parquet: not Parquet"]),
        ("a.jsonl", "x" * 20_000_001, ["a.jsonl:1: the line is past the limit"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_fault_is_named_and_spoils_no_other_row(name, content, found):
    rows = read(name, content)
    assert rows[0].startswith(found[0])
    assert rows[1:] == found[1:]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_it_is_named(encoding):
    assert read("a.csv", CLEAN.encode(encoding), encoding=encoding) == ROWS


@pytest.mark.parametrize("name", ["out.parquet", "out.spacy", "out.jsonl.gz", "out.spacy.gz"])
def test_an_output_reads_back_as_the_same_records(scriptframe, name):
    Path("a.csv").write_text(CLEAN, encoding="utf-8")
    assert scriptframe("parse", "a.csv", "-o", name).error is None
    assert sorted(os.listdir()) == ["a.csv", name]
    direct, again = (scriptframe("parse", n, "--format", "jsonl").records for n in ("a.csv", name))
    assert again == direct


def test_parquet_keeps_types_and_has_typed_results(scriptframe, nlp):
    days = pa.array([datetime.date(2026, 5, 1), None])
    given = pa.table({"day": days, "n": pa.array([1, 2], pa.int8()), "text": [TEXT, ""]})
    pq.write_table(given, "a.parquet")
    assert scriptframe("parse", "a.parquet", "-o", "out.parquet").error is None
    found = pq.read_table("out.parquet")
    assert found.select(given.column_names) == given
    assert found["frames"].to_pylist() == [to_record(nlp(TEXT))["frames"], []]
    assert scriptframe("parse", "a.parquet", "--format", "jsonl").records[0]["day"] == "2026-05-01"


def test_fields_that_first_come_late_are_columns_too(scriptframe):
    rows = [{"text": "", "n": None}] * 300 + [{"text": "", "n": 1.5, "late": [1]}]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for name in ("out.csv", "out.parquet"):
        assert scriptframe("parse", "a.jsonl", "-o", name).error is None
    assert pq.read_table("out.parquet").to_pylist()[-1].items() >= rows[-1].items()
    assert pd.read_csv("out.csv").iloc[-1][["doc", "n", "late"]].tolist() == [300, 1.5, "[1]"]


def test_fields_of_mixed_types_lose_nothing(scriptframe):
    pq.write_table(pa.table({"xg": [0.7], "text": [""]}), "a.parquet")
    pq.write_table(pa.table({"xg": [1], "text": [""]}), "b.parquet")
    Path("c.jsonl").write_text(
        '{"text": "", "at": 45, "e": {}}\n{"text": "", "at": "45+2", "xg": NaN}'
    )
    assert (
        scriptframe("parse", "a.parquet", "b.parquet", "c.jsonl", "-o", "out.parquet").error is None
    )
    found = pq.read_table("out.parquet").to_pydict()
    assert (found["xg"][:2], found["at"][2:], found["e"][2]) == ([0.7, 1], ["45", "45+2"], "{}")
    assert scriptframe("parse", "c.jsonl", "--format", "jsonl").records[1]["xg"] is None


def test_a_docbin_keeps_its_own_annotations(scriptframe):
    doc = spacy.blank("en")(TEXT)
    doc.ents, doc.user_data["id"] = [Span(doc, 0, 1, "PERSON")], 7
    DocBin(docs=[doc], store_user_data=True).to_disk("a.spacy")
    assert scriptframe("parse", "a.spacy", "-o", "out.spacy").error is None
    (found,) = DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab)
    assert (found.ents[0].label_, found.user_data["id"], found._.frames[0].name) == (
        "PERSON",
        7,
        "Pass",
    )


def test_csv_has_a_row_for_each_role_and_no_formula(scriptframe):
    record = {"text": f"=1+1 {TEXT}", "role": "@me", "diff": "-2"}
    options = ("--input-format", "jsonl", "--format", "csv")
    out = scriptframe("parse", *options, stdin=json.dumps(record).encode()).out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [(row["frame"], row["role"]) for row in rows] == [
        ("Pass", "PASSER"),
        ("Shot", "SHOOTER"),
    ]
    assert (rows[0]["text"][:2], rows[0]["input_role"], rows[0]["diff"]) == ("'=", "'@me", "-2")


def test_rows_for_pandas(nlp):
    texts = [(TEXT, {"match": 1}), ("Hello", {"match": 2}), (f"{TEXT} " * 100, {"match": 3})]
    frame = pd.DataFrame(to_rows(nlp.pipe(texts, as_tuples=True)))
    assert frame["match"].tolist() == [1, 1, 2] + [3] * 200
    assert frame["step_id"].tolist()[:2] == [0, 1]
    last = frame.iloc[-1]
    assert len(last["text"]) < 400
    assert last["text"][int(last["role_start"] - last["text_start"]) :].startswith("Osei")


@pytest.mark.parametrize("output_format", ["csv", "jsonl"])
def test_no_format_sends_control_codes_to_a_terminal(output_format, scriptframe):
    ours, theirs = pty.openpty()
    options = ("--format", output_format, "-o", os.ttyname(theirs))
    assert scriptframe("parse", *options, stdin="\x1b[2J\x9b Corner".encode()).error is None
    out = ""
    while "Corner" not in out:
        out += os.read(ours, 10_000).decode()
    assert "\x1b" not in out and "\x9b" not in out


def test_a_terminal_gets_a_progress_bar():
    Path("a.txt").write_text("Corner")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-m", "spacy_scriptframe", "parse", "a.txt", "-o", "out.jsonl"]
    subprocess.run(command, stderr=theirs, check=True)
    assert b"100%" in os.read(ours, 10_000)


def test_frames_show_in_displacy(nlp):
    doc = nlp(TEXT)
    assert "PASSER" in spacy.displacy.render(doc, "span", options={"spans_key": "frames"})
    doc.spans["sc"] = frame_spans(doc)
    assert "Pass.PASSER" in spacy.displacy.render(doc, "span")


def test_the_ontology_is_listed(scriptframe):
    assert "Scene Shot" in scriptframe("frames").out
    assert "GOALKEEPER" in scriptframe("frames", "save").out
    assert "Own_Goal (scene Goal)" in scriptframe("frames", "SCORER").out
    assert "near it: Offside" in scriptframe("frames", "ofside").error
