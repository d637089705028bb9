import pytest

from spacy_scriptframe.frames.scorer import count, measures

TEXT = "Osei crossed and Varga headed the ball in"


def place(words):
    return {"start": TEXT.index(words), "end": TEXT.index(words) + len(words)}


def frame(name, target, extra=None, **roles):
    roles = [{"name": role, **place(words)} for role, words in roles.items()]
    return {"name": name, "target": [place(target)], "roles": roles, **(extra or {})}


def score(gold, predicted, partial=False):
    gold = {"text": TEXT, "frames": gold, "partial": partial}
    return measures(count(gold, {"text": TEXT, "frames": predicted}))


def test_an_unpaired_frame_only_costs_raw_and_full_text_precision():
    gold, predicted = [frame("Pass", "crossed")], [frame("Pass", "crossed"), frame("Ball", "ball")]
    scores = score(gold, predicted)
    assert (scores["frame_f"], scores["raw_frame_p"], scores["fulltext_p"]) == (1, 0.5, 0.5)
    assert score(gold, predicted, partial=True)["fulltext_p"] is None


def test_roles_count_by_word_and_by_span():
    scores = score(
        [frame("Shot", "headed", SHOOTER="Varga", BALL="the ball")],
        [frame("Shot", "headed", SHOOTER="Varga", BALL="ball")],
    )
    assert (scores["role_word_p"], scores["role_word_r"]) == (1, pytest.approx(2 / 3))
    assert scores["role_span_f"] == 0.5


def test_a_role_under_a_wrong_frame_is_wrong():
    scores = score([frame("Shot", "headed", X="Varga")], [frame("Pass", "headed", X="Varga")])
    assert scores["frame_f"] == scores["role_word_f"] == 0


def test_pairing_takes_the_largest_overlap_then_the_higher_score():
    gold = [frame("Shot", "headed")]
    wide = frame("Pass", "headed the ball", {"score": 0.9})
    assert score(gold, [wide, frame("Shot", "headed", {"score": 0.5})])["frame_f"] == 1
    rival = frame("Pass", "headed", {"score": 0.9})
    assert score(gold, [frame("Shot", "headed", {"score": 0.5}), rival])["frame_f"] == 0


def test_also_is_right_and_optional_is_not_counted():
    gold = [frame("Shot", "headed", {"also": ["Goal"]}), frame("Ball", "ball", {"optional": True})]
    assert score(gold, [frame("Goal", "headed")])["fulltext_f"] == 1
    assert score(gold, [frame("Goal", "headed"), frame("Pass", "ball")])["fulltext_f"] == 1
