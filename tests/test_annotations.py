import dataclasses
import pickle
from itertools import combinations

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_scriptframe import Frame, InputError, Role, Script, Step, to_doc, to_record
from spacy_scriptframe.loading import blank

BLANK = blank()


@pytest.fixture
def doc():
    doc = BLANK("Jan Kranz blockte den Schuss von Osei ab.")
    roles = (Role("BLOCKER", doc[0:2], "Player", 0.9), Role("SHOT", doc[3:7], "A:B", 0.8))
    block = Frame("Intervene", (doc[2:3], doc[7:8]), roles, "Shot", 0.75, also=("Save",))
    shot = Frame("Shot", (doc[4:5],), (Role("SHOOTER", doc[5:7]),), optional=True)
    doc._.frames = [shot, block]
    steps = (Step(doc[4:5], (shot,)), Step(doc[2:3], (block,), happened=False, score=0.5))
    doc._.scripts = [Script("Intervene", steps)]
    doc._.frames_partial = True
    doc._.main_event = "defend: a corner"
    return doc


def test_views_are_in_text_order_readable_and_immutable(doc):
    assert list(map(repr, doc._.frames)) == [
        "Intervene('blockte … ab', BLOCKER='Jan Kranz', SHOT='den Schuss von Osei')",
        "Shot('Schuss', SHOOTER='von Osei')",
    ]
    assert repr(doc._.scripts[0]) == "Intervene('Schuss' → not 'blockte')"
    assert doc._.scripts[0].steps[0].frames == (doc._.frames[1],)
    with pytest.raises(dataclasses.FrozenInstanceError):
        doc._.frames[0].name = "Save"


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc, vocab: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)),
        lambda doc, vocab: Doc(vocab).from_bytes(doc.to_bytes()),
        lambda doc, vocab: pickle.loads(pickle.dumps(doc)),
        lambda doc, vocab: doc.copy(),
        lambda doc, vocab: Doc.from_docs([doc]),
    ],
    ids=["docbin", "bytes", "pickle", "copy", "from_docs"],
)
def test_annotations_survive(doc, copy):
    assert to_record(copy(doc, spacy.blank("xx").vocab)) == to_record(doc)


def test_joined_docs_keep_their_frames_apart(doc):
    joined = Doc.from_docs([doc, BLANK("Nothing."), doc])
    assert list(map(repr, joined._.frames)) == 2 * list(map(repr, doc._.frames))
    assert joined._.scripts[1].steps[0].frames == (joined._.frames[3],)


def test_annotations_are_right_after_retokenizing(doc):
    before = to_record(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
        retokenizer.merge(doc[5:7])
    assert to_record(doc) == before
    assert to_record(Doc(doc.vocab).from_bytes(doc.to_bytes())) == before


def test_a_merge_across_an_edge_widens_the_span(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    assert doc._.frames[1].text == "den Schuss"


@given(st.integers(0, 6), st.data())
def test_any_partial_order_survives(size, data):
    doc = BLANK("a b c d e f")
    pairs = list(combinations(range(size), 2))
    edges = data.draw(st.sets(st.sampled_from(pairs))) if pairs else ()
    steps = tuple(Step(doc[i : i + 1], repeats=(doc[0:2],) * (i % 2)) for i in range(size))
    doc._.scripts = [script := Script("spell", steps, edges)]
    assert doc._.scripts == (script,)
    assert to_doc(BLANK, to_record(doc.copy()))._.scripts[0].edges == tuple(sorted(edges))


def test_an_empty_doc_keeps_its_main_event_and_script():
    doc = BLANK("")
    doc._.main_event, doc._.scripts = "wait", [Script("wait", ())]
    for copy in (doc.copy(), next(DocBin(docs=[doc]).get_docs(BLANK.vocab))):
        assert (copy._.main_event, copy._.scripts) == ("wait", (Script("wait", ()),))


def test_an_edge_must_lead_onward(doc):
    with pytest.raises(InputError, match=r"the edge \[1, 0\]"):
        record = to_record(doc)
        record["scripts"][0]["edges"] = [[1, 0]]
        to_doc(BLANK, record)


def test_a_span_of_another_doc_is_refused(doc):
    with pytest.raises(ValueError, match="another Doc"):
        doc._.frames = [Frame("Shot", (BLANK("shot")[:],))]


@given(st.text("ab1 .'é\n球", min_size=1).filter(str.strip), st.data())
def test_any_span_survives_the_round_trip_through_a_doc(text, data):
    solid = st.sampled_from([i for i, char in enumerate(text) if not char.isspace()])
    spans = st.tuples(solid, solid).map(lambda s: {"start": min(s), "end": max(s) + 1})
    target, role = data.draw(spans), data.draw(spans)
    frame = {"name": "F", "target": [target], "roles": [{"name": "R", **role}]}
    record = to_record(to_doc(BLANK, {"text": text, "frames": [frame]}))
    assert record["text"] == text
    assert record["frames"][0]["target"][0].items() >= target.items()
    assert record["frames"][0]["roles"][0].items() >= role.items()
    assert to_record(to_doc(BLANK, record)) == record


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"name": "F", "target": [{"start": 0, "end": 99}]}, "0-99 is out of range"),
        ({"name": "F", "target": [{"start": 0, "end": 2}]}, "space at its edge"),
        ({"name": "F", "target": [{"start": 0, "end": 1, "text": "x"}]}, "'a' in the text"),
        ({"name": "F", "target": [{"start": "0", "end": 1}]}, "wrong type"),
        ({"name": "F", "also": "G", "target": []}, "'also' has the wrong type"),
        ({"name": "F", "target": []}, "no target"),
        ({"name": "", "target": []}, "not a name"),
        ({"target": []}, "'name' is missing"),
    ],
)
def test_a_bad_record_is_named(frame, message):
    with pytest.raises(InputError, match=message):
        to_doc(BLANK, {"text": "a shot", "frames": [frame]})
