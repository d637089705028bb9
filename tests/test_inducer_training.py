"""Training the inducer's three networks, and their corpora."""

import json

import pytest
import spacy
from conftest import ROOT
from spacy.cli.train import train
from spacy.training import Example
from transformers import AutoModelForMaskedLM, BertTokenizer

from spacy_scriptframe import InputError, induce, to_doc, to_record
from spacy_scriptframe.corpora.scripts import script_record, steps_of
from spacy_scriptframe.evaluation import passages
from spacy_scriptframe.evaluation.everyday import score_event
from spacy_scriptframe.io.reading import read_labelled
from spacy_scriptframe.io.writing import write_docbin, write_jsonl
from spacy_scriptframe.runtime.shim import module_of
from spacy_scriptframe.scripts.probes.model import ask
from spacy_scriptframe.scripts.probes.network import Probe

SCRIPTS = {
    "peel an orange": ["pick an orange", "cut the rind", "pull the peel away"],
    "lace a boot": ["take the lace", "thread the holes", "tie a bow"],
}
MODEL = "components.script_inducer.model"


def overfit(model, steps, rate):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("script_inducer", config={"model": model})
    docs = [to_doc(nlp, script_record(name, [[s] for s in own])) for name, own in SCRIPTS.items()]
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    nlp.initialize(lambda: examples)
    optimizer = spacy.registry.optimizers.get("spacy_scriptframe.AdamW.v1")(rate, 1e-5, steps)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
        optimizer.step_schedules()
    return nlp


def test_the_step_network_overfits_and_reloads(tiny_bert, tmp_path):
    encoder = {"@architectures": "spacy_scriptframe.Transformer.v1", "name": str(tiny_bert)}
    model = {"@architectures": "spacy_scriptframe.StepNetwork.v1", "width": 32, "encoder": encoder}
    overfit(model, 200, 5e-3).to_disk(tmp_path)
    nlp, pool = spacy.load(tmp_path), [step for own in SCRIPTS.values() for step in own]
    for name, own in SCRIPTS.items():
        assert [step.text for step in induce(name, pool, nlp=nlp).steps] == own


def test_the_probes_overfit_and_reload(tiny_bert, tmp_path):
    model = {"@architectures": "spacy_scriptframe.Probes.v1", "name": str(tiny_bert), "pairs": 16}
    overfit(model | {"mode": "finetuning", "mixed_precision": False}, 200, 1e-2).to_disk(tmp_path)
    nlp, (a, b, c) = spacy.load(tmp_path), SCRIPTS["lace a boot"]
    probes = nlp.get_pipe("script_inducer").model
    assert (ask(probes, "order", [(a, c), (c, b)]) > 0).tolist() == [True, False]
    assert ask(probes, "inclusion", [("lace a boot", t) for t in ("cut the rind", b)]).argmax() == 1
    assert induce("lace a boot", [c, b, a], keep_all=True, nlp=nlp).steps[0].text == a


@pytest.mark.parametrize(
    ("mode", "encoder_learns"),
    [("ptuning", True), ("ptuning_freeze", False), ("pretrained", False)],
)
def test_each_mode_trains_what_it_should(script_corpus, tiny_bert, tmp_path, mode, encoder_learns):
    settings = {f"{MODEL}.name": str(tiny_bert), f"{MODEL}.mode": mode, "training.max_steps": 2}
    train(
        ROOT / "configs/probes.cfg",
        tmp_path,
        overrides=settings | {"paths.corpus": str(script_corpus)},
    )
    probe = module_of(
        spacy.load(tmp_path / "model-last").get_pipe("script_inducer").model.layers[2]
    )
    before = AutoModelForMaskedLM.from_pretrained(tiny_bert).state_dict()
    assert (
        any(not w.equal(before[name]) for name, w in probe.model.state_dict().items())
        == encoder_learns
    )
    assert hasattr(probe, "prompts") == (mode != "pretrained")


@pytest.mark.parametrize(
    ("mode", "task", "spelt"),
    [
        ("pretrained", "inclusion", "[CLS] eat [MASK] sit down [SEP]"),
        ("finetuning", "start", "[CLS] eat start with sit down [SEP]"),
        ("ptuning", "order", "[CLS] eat P P P [MASK] P P P sit down P P P [SEP]"),
        ("ptuning", "start", "[CLS] P P P eat P P P sit down P P P [SEP]"),
    ],
)
def test_the_papers_templates(tiny_bert, mode, task, spelt):
    probe = Probe(str(tiny_bert), mode, task)
    (row, typed) = probe.rows([("eat", "sit down"), ("eat", "a [MASK]")])
    assert (
        " ".join("P" if i < 0 else probe.tokenizer.convert_ids_to_tokens(i) for i in row) == spelt
    )
    assert typed.count(probe.tokenizer.mask_token_id) == spelt.count("[MASK]")


def test_the_probe_command(scriptframe, script_corpus, tiny_bert, tmp_path):
    options = ("--corpus", script_corpus, "-o", tmp_path / "m.json")
    assert "Start accuracy" in scriptframe("probe", "--model", tiny_bert, *options).out
    assert json.loads((tmp_path / "m.json").read_text())["chance"]["pairs"][0] == pytest.approx(
        0.5, abs=0.15
    )
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "inc", "##lude"]
    BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained(tmp_path / "split")
    error = scriptframe("probe", "--model", tmp_path / "split", *options).error
    assert "'include' is not one piece" in error


def test_the_script_corpora_are_converted(script_corpus):
    paper, proscript, written, test = (
        list(read_labelled(script_corpus / f"{name}.jsonl"))
        for name in ("paper", "proscript", "written", "test")
    )
    assert [len(steps_of(record)) for record in paper] == [4, 3, 4, 3]
    (stargazing,) = proscript
    assert steps_of(stargazing) == ["pack a blanket", "pack a telescope", "drive to a dark hill"]
    assert stargazing["scripts"][0]["edges"] == [[0, 2], [1, 2]]
    assert written[0]["scripts"][0]["edges"] == [[0, 1], [0, 2], [1, 3], [2, 3], [3, 4]]
    assert test[0]["main_event"] == "blow bubbles"
    assert "dip the wand" in (script_corpus / "test_pool.txt").read_text()
    assert "dip the wand" not in (script_corpus / "dev_pool.txt").read_text()


def test_a_step_that_is_no_event_is_named(tiny_bert):
    nlp = overfit(
        {
            "@architectures": "spacy_scriptframe.Probes.v1",
            "name": str(tiny_bert),
            "mode": "pretrained",
        },
        1,
        1e-3,
    )
    script = {"main_event": "eat", "steps": [{"start": 0, "end": 3}]}
    doc = to_doc(nlp, {"text": "sit down\nchew", "scripts": [script]})
    with pytest.raises(InputError, match="'sit' is not one of its text's events"):
        nlp.update([Example(doc.copy(), doc)])


def test_the_papers_measures(everyday):
    steps = ["get a toothbrush", "put toothpaste on the brush", "brush", "rinse your mouth"]
    gold = script_record("brush your teeth", [[step] for step in steps])
    assert set(score_event(everyday, gold, [*steps, "start the car"]).values()) == {1}
    backwards = script_record("brush your teeth", [[step] for step in steps[::-1]])
    scores = score_event(everyday, backwards, steps[1:])
    assert (scores["start"], scores["pairs"], scores["inclusion_r"]) == (0, 0, 0.75)


def test_passages_are_learnt_with_a_users_own_outcomes_and_exported(nlp, scriptframe, tmp_path):
    texts = [
        "Okonjo headed home after Müller had crossed.",
        "Moreau was booked for a foul on Diallo.",
    ]
    records = [to_record(doc) for doc in nlp.pipe(texts)]
    for record, name in zip(records, ("Joy", "Trouble"), strict=True):
        record["scripts"][0].update(main_event=name, steps=record["scripts"][0]["steps"][::-1])
    write_jsonl(tmp_path / "own.jsonl", records)
    write_docbin(tmp_path / "dev.spacy", nlp, records)
    settings = {
        "paths.corpus": str(tmp_path),
        "paths.dev": str(tmp_path / "dev.spacy"),
        "paths.tagger": str(nlp.path),
        "corpora.train.shares": {"own": 1},
        "training.batcher.size": 4,
        "training.max_steps": 300,
        f"{MODEL}.width": 32,
    }
    train(ROOT / "configs/passages.cfg", tmp_path, overrides=settings)
    assert scriptframe("export", tmp_path / "model-last", tmp_path / "fast").error is None
    for trained in (spacy.load(tmp_path / "model-last"), spacy.load(tmp_path / "fast")):
        assert repr(trained(" ".join(texts))._.scripts) == (
            "(Joy('headed home' → 'had crossed'), Trouble('was booked' → 'foul'))"
        )
    # The shipped inducer tells both passages in the other order.
    shipped, own = (passages.measures(passages.count(one, records)) for one in (nlp, trained))
    assert (shipped["linked"], shipped["order"], shipped["apart"], own["order"]) == (1, 0, 1, 1)
