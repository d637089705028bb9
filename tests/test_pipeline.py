"""The shipped pipeline, through the calls that users make."""

import pickle
import textwrap
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from conftest import outline
from hypothesis import given
from hypothesis import strategies as st

import spacy_scriptframe
from spacy_scriptframe import to_record
from spacy_scriptframe.runtime.pieces import cut
from spacy_scriptframe.runtime.threads import cpu_quota
from spacy_scriptframe.text.segments import segment

TEXTS = [
    "Okonjo headed home after Müller had crossed from the right.",
    "Kranz blockte den Schuss von Osei in der 33. Minute ab.",
    "",
    "L'arbitre a expulsé Moreau pour une faute sur Diallo.",
    'Varga\'s shot was saved by the goalkeeper. "What a chance," said the coach.',
    "45+2' Corner",
]


def roles_of(doc, name):
    (frame,) = (frame for frame in doc._.frames if frame.name == name)
    return {role.name: role.span.text for role in frame.roles}


def test_frames_have_scenes_typed_roles_and_probabilities(nlp):
    doc = nlp(TEXTS[0])
    (frame,) = (frame for frame in doc._.frames if frame.name == "Pass")
    assert (frame.scene, frame.text) == ("Pass", "had crossed")
    passer = frame.roles[0]
    assert (passer.name, passer.type, passer.span.text) == ("PASSER", "Player", "Müller")
    assert all(0.5 < part.score <= 1 for part in (frame, *frame.roles))


def test_passives_get_the_right_roles(nlp):
    active = {"OFFENDER": "Moreau", "OFFENDED_PLAYER": "Diallo"}
    assert roles_of(nlp("Moreau fouled Diallo."), "Foul") == active
    assert roles_of(nlp("Diallo was fouled by Moreau."), "Foul") == active | {
        "OFFENDER": "by Moreau"
    }
    german = roles_of(nlp("Diallo wurde von Moreau gefoult."), "Foul")
    assert german == active | {"OFFENDER": "von Moreau"}


def test_a_split_verb_is_one_target(nlp):
    targets = [target for _, target, _ in outline(nlp(TEXTS[1]))]
    assert ["blockte", "ab"] in targets
    assert ["ab"] not in targets


@pytest.mark.parametrize("text", ["", " ", "\n\n\t", "\u200b", "⚽"])
def test_blank_texts_have_no_frames(nlp, text):
    assert nlp(text)._.frames == ()
    assert [doc._.frames for doc in nlp.pipe([text, text])] == [(), ()]


@pytest.mark.parametrize("stop", [".", ""])
def test_the_end_of_a_long_text_is_parsed_like_its_start(nlp, stop):
    sentence = f"Moreau crossed from the left and Diallo shot wide{stop} "
    passes = [found for found in outline(nlp(sentence * 1200)) if found[0] == "Pass"]
    assert len(passes) == 1200
    assert passes[-1] == passes[0]
    assert ("PASSER", "Moreau") in passes[-1][2]


def test_words_of_many_pieces_do_not_push_others_out(nlp):
    doc = nlp(" ".join(["qzxjvkwq" * 8] * 40) + " foul")
    tokenizer = nlp.get_pipe("frame_tagger").model.graphs.tokenizer
    assert len(tokenizer.encode(doc.text)) > 512
    ids, pooling = cut(tokenizer, *segment([doc]))
    assert len(ids) <= 512
    assert pooling.sum(axis=1) == pytest.approx([1] * 41)


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("'", "’").replace('"', "“", 1).replace('"', "”"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace(" ", " \t "),
        lambda text: text.replace(" ", "\u2009"),
        lambda text: text.replace("ll", "l\xadl"),
        lambda text: text.replace("ss", "s\u2060\u200bs"),
        lambda text: "\r\n".join(textwrap.wrap(text, 20)),
        lambda text: "⚽️🔥 " + text,
        lambda text: "\ufeff👏🏽" + text,
    ],
)
def test_typography_does_not_change_the_frames(nlp, retype):
    def shape(doc):
        return [(f.name, f.score, len(f.target), [r.name for r in f.roles]) for f in doc._.frames]

    for text in TEXTS:
        doc = nlp(retype(text))
        assert doc.text == retype(text)
        assert shape(doc) == shape(nlp(text))


@given(st.lists(st.one_of(st.sampled_from(TEXTS), st.text(max_size=8)), max_size=5).map(" ".join))
def test_offsets_index_the_users_text(nlp, text):
    doc = nlp(text)
    for frame in doc._.frames:
        for span in (*frame.target, *(role.span for role in frame.roles)):
            assert text[span.start_char : span.end_char] == span.text == span.text.strip()


def test_a_result_does_not_depend_on_batch_thread_or_process(nlp):
    alone = [to_record(nlp(text)) for text in TEXTS]
    assert list(map(to_record, nlp.pipe(TEXTS, batch_size=4))) == alone
    assert list(map(to_record, nlp.pipe(TEXTS[::-1]))) == alone[::-1]
    with ThreadPoolExecutor(4) as pool:
        assert list(map(to_record, pool.map(nlp, TEXTS * 8))) == alone * 8
    assert list(map(to_record, nlp.pipe(TEXTS, n_process=2, batch_size=2))) == alone


def test_the_pipeline_survives_saving_and_pickling(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)), from_bytes):
        assert to_record(copy(TEXTS[1])) == to_record(nlp(TEXTS[1]))


def test_the_tagger_runs_in_another_pipeline(nlp):
    english = spacy.blank("en")
    english.add_pipe("frame_tagger", source=nlp)
    assert outline(english(TEXTS[0])) == outline(nlp(TEXTS[0]))


def test_a_threshold_can_be_set_on_loading(nlp):
    text = " ".join(TEXTS)
    lowest = min(frame.score for frame in nlp(text)._.frames)
    strict = spacy_scriptframe.load(config={"components.frame_tagger.threshold": lowest + 0.001})
    assert 0 < len(strict(text)._.frames) < len(nlp(text)._.frames)


def test_the_weights_are_at_most_60_mb(nlp):
    assert sum(path.stat().st_size for path in nlp.path.rglob("*")) <= 60_000_000


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({}, None),
    ],
)
def test_a_containers_cpu_quota_is_read(tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cpu_quota(tmp_path) == cores
