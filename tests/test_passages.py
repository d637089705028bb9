"""Passages of play in the shipped pipeline, and the timeline."""

import csv
import io
import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

import spacy_scriptframe
from spacy_scriptframe import InputError, induce, timeline, to_record, typical_script
from spacy_scriptframe.football.minutes import Minutes, read_minute

GOAL = "Okonjo headed home after Müller had crossed from the right."
CARD = "Moreau was booked for a foul on Diallo."


def outcomes(doc):
    return [script.main_event for script in doc._.scripts]


@pytest.mark.parametrize(
    "text",
    [
        GOAL,
        "Okonjo trifft nach einer Flanke von Müller.",
        "Okonjo marque sur un centre de Müller.",
        "Okonjo marca tras un centro de Müller.",
    ],
)
def test_the_build_up_comes_before_the_goal(nlp, text):
    (script,) = nlp(text)._.scripts
    assert script.main_event == "Goal"
    assert [step.frames[0].name for step in script.steps] == ["Pass", "Goal"]


def test_mentions_across_sentences_are_one_step_and_things_are_none(nlp):
    (script,) = nlp("GOAL! Okonjo scores, and the ball is in the net off the post.")._.scripts
    assert {"GOAL", "scores"} <= {frame.text for frame in script.steps[-1].frames}
    assert not {"ball", "post"} & {step.text for step in script.steps}


@pytest.mark.parametrize(
    "text",
    [
        "Okonjo should have scored, but he shot wide.",
        "Okonjo scores, but the goal is ruled out for offside.",
        "Okonjo trifft, doch das Tor wird wegen Abseits aberkannt.",
    ],
)
def test_a_goal_that_did_not_happen_is_not_counted(nlp, text):
    doc = nlp(text)
    steps = [s for script in doc._.scripts for s in script.steps if s.frames[0].name == "Goal"]
    assert steps and not any(step.happened for step in steps)
    assert "Goal" not in outcomes(doc)
    assert all("SCORER" not in passage["players"] for passage in timeline(doc))


def test_an_own_goal_is_counted_once(nlp):
    doc = nlp("GOAL! Müller crosses and Varga scores an own goal.")
    assert outcomes(doc) == ["Own_Goal"]
    assert timeline(doc)[0]["players"]["SCORER"] == ["Varga"]


def test_a_long_text_keeps_its_passages_apart(nlp):
    assert outcomes(nlp(f"{GOAL} {CARD} " * 60)) == ["Goal", "Sanction"] * 60


@given(st.lists(st.sampled_from([GOAL, CARD, "Corner", "\n", "⚽", "shot " * 90]), max_size=5))
def test_a_frame_is_in_at_most_one_step(nlp, parts):
    record = to_record(nlp(" ".join(parts)))
    steps = [step for script in record["scripts"] for step in script["steps"]]
    mentions = [i for step in steps for i in step["frames"]]
    assert len(mentions) == len(set(mentions))
    for step in steps:
        assert step["start"] == record["frames"][step["frames"][0]]["target"][0]["start"]


def test_the_encoder_runs_once_and_nothing_stays_on_the_doc(nlp, monkeypatch):
    graphs, runs = nlp.get_pipe("frame_tagger").model.graphs, []
    run = graphs.run
    monkeypatch.setattr(
        graphs, "run", lambda name, *inputs: runs.append(name) or run(name, *inputs)
    )
    docs = list(nlp.pipe([GOAL, CARD] * 5, batch_size=3))
    assert runs.count("read.onnx") == 10
    assert not any(doc.user_data or doc.tensor.size for doc in docs)


def test_the_inducer_runs_on_stored_or_corrected_frames(nlp):
    tagger, inducer = nlp.get_pipe("frame_tagger"), nlp.get_pipe("script_inducer")
    stored = DocBin(docs=[tagger(nlp.make_doc(GOAL))])
    assert to_record(inducer(next(stored.get_docs(nlp.vocab)))) == to_record(nlp(GOAL))
    doc = tagger(nlp.make_doc(GOAL))
    doc._.frames = [frame for frame in doc._.frames if frame.name == "Goal"]
    assert repr(inducer(doc)._.scripts) == "(Goal('headed home'),)"
    with pytest.raises(InputError, match="frame_tagger must run before"):
        inducer(nlp.make_doc(GOAL))


def test_both_components_run_in_another_pipeline_and_docs_join(nlp):
    english = spacy.blank("en")
    for name in nlp.pipe_names:
        english.add_pipe(name, source=nlp)
    assert outcomes(Doc.from_docs(list(english.pipe([GOAL, CARD])))) == ["Goal", "Sanction"]
    assert spacy_scriptframe.load(disable=["script_inducer"])(GOAL)._.scripts == ()
    with pytest.raises(InputError, match="finds its own main events"):
        induce("Goal", ["shoot"], nlp=nlp)


@pytest.mark.parametrize(
    ("text", "minute"),
    [
        ("45+2' @ scores", (45, 2)),
        ("[23’] @ scores", (23, None)),
        ("67: Corner. @ scores", (67, None)),
        ("12'\n@ scores\n15'\nCorner", (12, None)),
        ("90+4 @ scores", (90, 4)),
        ("12 mins: @ scores", (12, None)),
        ("@ scored in the 78th minute", (78, None)),
        ("In der 33. Minute traf @", (33, None)),
        ("1:1 @ (56., Elfmeter)", (56, None)),
        ("@ marque à la 12e minute", (12, None)),
        ("Gol de @ en el minuto 9", (9, None)),
        ("12' Corner\n@ scores", None),
        ("2-1 @ scores from 20 yards, 5 minutes later", None),
        ("2:1 durch @", None),
        ("1 - 0 @ scores", None),
        ("2. Halbzeit: @ trifft", None),
        ("12: Corner\r67: @ scores", (67, None)),
        ("1. FC Marbeck: @ trifft", None),
    ],
)
def test_minutes_in_text(text, minute):
    at = text.index("@")
    assert (
        Minutes(text).of(text.rfind("\n", 0, at) + 1, at + len(text[at:].split("\n")[0]), at)
        == minute
    )


@pytest.mark.parametrize(
    ("value", "minute"),
    [(23, (23, None)), (23.0, (23, None)), ("45'+2", (45, 2)), ("HT", None), ("12:30", None)],
)
def test_minutes_in_fields(value, minute):
    assert read_minute(value) == minute


def test_the_timeline_of_a_text(scriptframe):
    text = f"12' {GOAL}\n45+1' {CARD}".encode()
    goal, card = scriptframe("timeline", "--format", "jsonl", stdin=text).records
    assert (goal["minute"], goal["outcome"], card["minute"], card["added"]) == (12, "Goal", 45, 1)
    assert goal["players"] == {"PASSER": ["Müller"], "SCORER": ["Okonjo"]}
    assert [step["text"] for step in goal["steps"]] == ["had crossed", "headed home"]
    assert "45+1'   Sanction" in scriptframe("timeline", stdin=text).out


def test_the_timeline_of_entries_counts_a_retold_goal_once(scriptframe, tmp_path):
    entries = [(1, 12, "GOAL! Okonjo scores!"), (1, 13, "Müller assisted the goal."), (2, 7, CARD)]
    lines = (json.dumps(dict(zip(("match", "Minute", "text"), e, strict=True))) for e in entries)
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    out = scriptframe("timeline", tmp_path / "a.jsonl", "--match-field", "match", "--format", "csv")
    rows = [(r["match"], r["minute"], r["outcome"]) for r in csv.DictReader(io.StringIO(out.out))]
    assert rows == [("1", "12", "Goal"), ("2", "7", "Sanction")]


def test_a_recalled_goal_stands_once_and_a_second_one_stands_too(nlp):
    recall = "The hosts head into the break with the lead, courtesy of an early goal from Okonjo."
    doc = nlp("\n\n".join([GOAL, *[CARD] * 6, recall, CARD, "GOAL! Okonjo scores again!"]))
    first, second = (passage for passage in timeline(doc) if passage["outcome"] == "Goal")
    assert [part["text"] for part in first["retold"]] == [recall]
    assert "again" in second["text"]


def test_how_goals_come_about(nlp, scriptframe):
    texts = [
        GOAL,
        CARD,
        "Osei crosses and Varga scores.",
        "Varga scores.",
        "Osei should have scored.",
    ]
    script = typical_script("Goal", nlp.pipe(texts))
    assert [(step.text, step.count) for step in script.steps] == [("Pass", 2), ("Goal", 3)]
    assert (script.tellings, script.edges, script.transitions) == (3, ((0, 1),), ((0, 1, 2),))
    assert (
        "3 tellings"
        in scriptframe("typical", "Goal", "--lines", stdin="\n".join(texts).encode()).out
    )
    assert "none of the outcomes" in scriptframe("typical", "Gaol", stdin=b"Corner").error
