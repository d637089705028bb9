"""en_scripts, through the calls that users make."""

import pickle

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

import spacy_scriptframe
from spacy_scriptframe import InputError, induce, to_record, typical_script

BATH = ["dry off", "buy a ticket", "fill the tub", "get in"]
TEETH = ["get a toothbrush", "put toothpaste on the brush", "brush", "rinse your mouth"]
TELLINGS = [
    "Find a hammer\nHit the nail\nPut the hammer away",
    "get a hammer\nhit the nail with the hammer\nput the hammer back",
    "Get a hammer. Hit the nail.",
    "get a hammer\nsing a song\nhit the nail",
]


def texts(script):
    return [step.text for step in script.steps]


def asked(nlp, main_event, text):
    doc = nlp.make_doc(text)
    doc._.main_event = main_event
    return doc


def test_steps_are_selected_and_ordered():
    script = induce("take a bath", BATH)
    assert texts(script) == ["fill the tub", "get in", "dry off"]
    assert script.edges == ((0, 1), (1, 2))
    assert all(0 < step.score <= 1 and step.frames == () for step in script.steps)


def test_keep_all_only_orders_and_first_is_obeyed():
    assert sorted(texts(induce("take a bath", BATH * 2, keep_all=True))) == sorted(BATH * 2)
    assert texts(induce("brush your teeth", TEETH[::-1], keep_all=True)) == TEETH
    assert texts(induce("take a bath", BATH, first="buy a ticket"))[0] == "buy a ticket"


@settings(max_examples=15)
@given(st.permutations([*BATH, *TEETH, "Get in.", "get in"]), st.booleans())
def test_the_order_of_the_candidates_changes_nothing(candidates, keep_all):
    one, other = (
        induce("take a bath", given, keep_all=keep_all)
        for given in (candidates, sorted(candidates))
    )
    assert to_record(one.steps[0].span.doc) == to_record(other.steps[0].span.doc)


def test_a_text_has_the_same_vector_in_any_company(everyday):
    model = everyday.get_pipe("script_inducer").model
    network = model.attrs["network"](model)
    model.graphs.cache.clear()
    together = network.encode(TEETH + BATH)
    for text, vector in zip(TEETH + BATH, together, strict=True):
        model.graphs.cache.clear()
        assert network.encode([text])[0] == pytest.approx(vector, abs=1e-6)


def test_a_repeat_in_other_words_is_one_step():
    script = induce("brush your teeth", [*TEETH, "grab your toothbrush"])
    assert len(script.steps) == 4
    wordings = {script.steps[0].text, *(span.text for span in script.steps[0].repeats)}
    assert wordings == {"get a toothbrush", "grab your toothbrush"}


def test_steps_that_may_come_either_way_have_no_edge():
    steps = ["get a fork", "get a plate", "put the pie on the plate", "eat the pie"]
    assert induce("eat some pie", steps, keep_all=True).edges[-1] == (2, 3)
    assert (0, 1) not in induce("eat some pie", steps, keep_all=True).edges


@pytest.mark.parametrize("mark", ["- {}", "{}.", "  3) {}", "• {} 🛁", "✔️{}"])
def test_list_marks_change_nothing(mark):
    marked = induce("Take a bath!", [mark.format(step) for step in BATH])
    plain = induce("take a bath", BATH)
    assert texts(marked) == [mark.format(text).strip() for text in texts(plain)]
    assert [s.score for s in marked.steps] == [s.score for s in plain.steps]


@pytest.mark.parametrize("candidates", [[], ["", " "], ["file a tax return", "tune the violin"]])
def test_no_candidates_or_none_that_fit_give_an_empty_script(everyday, candidates):
    assert induce("take a bath", candidates).steps == ()
    (script,) = everyday(asked(everyday, "take a bath", "\n".join(candidates)))._.scripts
    assert (script.main_event, script.steps) == ("take a bath", ())


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((" ", BATH), {}, "main event is missing"),
        ((None, BATH), {}, "main event is missing"),
        (("bathe", "get in"), {}, "one string"),
        (("bathe", [1]), {}, "not a string"),
        (("bathe", BATH), {"first": "sing"}, "not among the candidates"),
        (("bathe", ["get in " * 300]), {}, "past the limit of 510 word pieces"),
        (("bathe", ["a"] * 200_001), {}, "past the limit of 200,000"),
        (("bathe", ["a"] * 501), {"keep_all": True}, "past the limit of 500"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises(InputError, match=message):
        induce(*arguments, **options)


def test_a_doc_without_a_main_event_is_refused(everyday):
    with pytest.raises(InputError, match=r"doc\._\.main_event"):
        everyday("dry off\nget in")


@pytest.mark.parametrize(
    "text", ["dry off\r\n\r\nfill the tub\n get in\n", "Dry off. Fill the tub. Get in."]
)
def test_the_events_are_lines_or_sentences(everyday, text):
    (script,) = everyday(asked(everyday, "take a bath", text))._.scripts
    assert [t.lower().strip(".") for t in texts(script)] == ["fill the tub", "get in", "dry off"]


def test_the_events_can_be_a_span_group():
    settings = {"events": "spans", "spans_key": "steps"}
    nlp = spacy_scriptframe.load("en_scripts", config={"components": {"script_inducer": settings}})
    doc = asked(nlp, "take a bath", "You dry off after you fill the tub")
    with pytest.raises(InputError, match="'steps'"):
        nlp(doc)
    doc.spans["steps"] = [doc[1:3], doc[5:8]]
    assert texts(nlp(doc)._.scripts[0]) == ["fill the tub", "dry off"]


def test_results_survive_batches_processes_and_saving(everyday, tmp_path):
    def docs(nlp):
        text = "\n".join(BATH + TEETH)
        return [asked(nlp, name, text) for name in ("take a bath", "brush your teeth")]

    alone = [to_record(everyday(doc)) for doc in docs(everyday)]
    assert list(map(to_record, everyday.pipe(docs(everyday), n_process=2, batch_size=1))) == alone
    everyday.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(everyday))):
        stored = DocBin().from_bytes(DocBin(docs=copy.pipe(docs(copy))).to_bytes())
        assert list(map(to_record, stored.get_docs(spacy.blank("en").vocab))) == alone


def test_the_weights_are_at_most_35_mb(everyday):
    assert sum(path.stat().st_size for path in everyday.path.rglob("*")) <= 35_000_000


def test_tellings_give_a_typical_script():
    script = typical_script("hammer a nail", TELLINGS, min_share=0.5)
    assert script.tellings == 4
    assert [step.count for step in script.steps] == [4, 4, 2]
    assert script.steps[0].text == "get a hammer"
    assert "Find a hammer" in script.steps[0].wordings
    assert script.transitions == ((0, 1, 4), (1, 2, 2))
    assert typical_script("hammer a nail", TELLINGS[::-1], min_share=0.5) == script
    assert typical_script("hammer a nail", []).steps == ()


def test_the_commands(scriptframe, tmp_path):
    lines = "\n".join(BATH).encode()
    table = scriptframe("induce", "take a bath", "--candidates", "-", stdin=lines).out
    assert table.startswith("1.  fill the tub")
    (tmp_path / "steps.csv").write_text("Text\n" + "\n".join(BATH))
    options = ("--candidates", tmp_path / "steps.csv", "--keep-all", "--format", "jsonl")
    (record,) = scriptframe("induce", "take a bath", *options).records
    assert sorted(step["text"] for step in record["scripts"][0]["steps"]) == sorted(BATH)
    assert "main event is missing" in scriptframe("induce", "", *options).error

    parse = ("parse", "--model", "en_scripts", "--format", "jsonl")
    (record,) = scriptframe(*parse, "--main-event", "take a bath", stdin=lines).records
    assert len(record["scripts"][0]["steps"]) == 3
    assert "<stdin>: no main event" in scriptframe(*parse, stdin=lines).error
    for number, telling in enumerate(TELLINGS):
        (tmp_path / f"{number}.txt").write_text(telling)
    files = sorted(tmp_path.glob("*.txt"))
    assert (
        "4 (100%)" in scriptframe("typical", "hammer a nail", *files, "--model", "en_scripts").out
    )
