import random

import numpy as np
import pytest
import spacy
from conftest import outline
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example
from spacy.util import fix_random_seed

from spacy_scriptframe import InputError, to_doc
from spacy_scriptframe.frames.gold import gold_for
from spacy_scriptframe.loading import blank
from spacy_scriptframe.ontology import Ontology
from spacy_scriptframe.records import check_labels, places
from spacy_scriptframe.registry import DEFAULT_MODEL
from spacy_scriptframe.text.segments import segment
from spacy_scriptframe.training.augment import Augmenter
from spacy_scriptframe.training.optimizer import GroupedAdamW

POOLING = {"@layers": "reduce_mean.v1"}


def examples_of(nlp, records):
    return [Example(nlp.make_doc(record["text"]), to_doc(nlp, record)) for record in records]


def pipeline_on(backbone, encoder):
    nlp = blank()
    tok2vec = DEFAULT_MODEL["tok2vec"]
    if backbone == "tok2vec listener":
        nlp.add_pipe("tok2vec")
        tok2vec = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96}
    elif backbone == "transformer":
        name = "spacy_scriptframe.Transformer.v1"
        tok2vec = {"@architectures": name, "name": str(encoder), "layers": [0]}
    elif backbone == "transformer listener":
        one_layer = {"name": str(encoder), "transformer_config": {"num_hidden_layers": 1}}
        nlp.add_pipe("transformer", config={"model": one_layer})
        name = "spacy-transformers.TransformerListener.v1"
        tok2vec = {"@architectures": name, "pooling": POOLING, "grad_factor": 1.0}
    nlp.add_pipe(
        "frame_tagger", config={"model": {**DEFAULT_MODEL, "width": 32, "tok2vec": tok2vec}}
    )
    return nlp


@pytest.mark.parametrize(
    "backbone", ["cnn", "tok2vec listener", "transformer", "transformer listener"]
)
def test_overfit_save_and_reload(backbone, encoder, records, tmp_path):
    fix_random_seed(0)
    nlp = pipeline_on(backbone, encoder)
    chosen = [r for r in records if any(w in r["text"] for w in ("Osei", "left-foot", "Versuch"))]
    examples = examples_of(
        nlp, [*chosen, {"text": "", "frames": []}, {"text": "Rain.", "frames": []}]
    )
    nlp.initialize(lambda: examples)
    optimizer = GroupedAdamW(0.01, 0.0001, steps=80, start=0)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
        optimizer.step_schedules()
    # These hold overlapping frames, a split target and a role inside its target.
    wanted = [outline(example.reference) for example in examples]
    texts = [example.text for example in examples]
    assert list(map(outline, nlp.pipe(texts))) == wanted
    assert nlp.evaluate(examples)["role_span_f"] == 1
    nlp.to_disk(tmp_path)
    assert list(map(outline, map(spacy.load(tmp_path), texts))) == wanted


def test_spacys_own_tokenizer_and_optimizer_train_it(records):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("frame_tagger")
    examples = examples_of(nlp, records)
    optimizer = nlp.initialize(lambda: examples)
    losses = [nlp.update(examples, sgd=optimizer)["frame_tagger"] for _ in range(15)]
    assert losses[-1] < losses[0] / 2


def test_an_unlabelled_unit_is_unknown_only_in_a_partly_labelled_text(records):
    ontology, nlp = Ontology.from_records(records), blank()

    def allowed(partial):
        record = {"text": "He crossed , blockte", "frames": [], "partial": partial}
        (example,) = examples_of(nlp, [record])
        (gold,) = gold_for(example, segment([example.predicted]), ontology, 1.0)
        return [[ontology.names[i] for i in np.flatnonzero(row)] for row in gold.allowed]

    assert allowed(partial=False) == [[""]] * 4
    # "blockte" is only part of a unit.
    assert allowed(partial=True) == [[""], ["Pass"], [""], [""]]


def test_the_role_decoder_does_not_grow_with_the_ontology():
    labels = {
        f"Frame{i}": {"scene": "", "roles": {f"Role{i + j}": "" for j in range(5)}, "units": []}
        for i in range(1200)
    }
    nlp = blank()
    tagger = nlp.add_pipe("frame_tagger")
    tagger.initialize(lambda: examples_of(nlp, [{"text": "A text", "frames": []}]), labels=labels)
    assert np.shape(tagger.ontology.tag_table()) == (1201, 11)
    tagger.threshold = 1e-6
    frames = nlp("Any words at all")._.frames
    assert frames
    assert all(role.name in labels[frame.name]["roles"] for frame in frames for role in frame.roles)


def test_data_without_frames_is_refused():
    nlp = blank()
    nlp.add_pipe("frame_tagger")
    with pytest.raises(InputError, match="holds no frames"):
        nlp.initialize()


def test_an_exported_tagger_says_how_to_train_it(nlp, records):
    with pytest.raises(ValueError, match="scriptframe restore"):
        nlp.update(examples_of(nlp, records), sgd=False)


@given(st.integers())
def test_augmenting_keeps_every_label_on_its_words(records, seed):
    def targets(some):
        return [
            [record["text"][part["start"] : part["end"]].lower() for part in frame["target"]]
            for record in some
            for frame in record["frames"]
        ]

    vary = Augmenter(records, 3.0, ["Player"], random.Random(seed))
    varied = [record for record, _ in zip(vary(iter(records * 3)), records, strict=False)]
    assert targets(varied) == targets(records * 3)[: len(targets(varied))]
    assert [r["text"] for r in varied] != [r["text"] for r in records]
    for record in varied:
        check_labels(record)
        assert all(place["end"] > place["start"] for place in places(record))
