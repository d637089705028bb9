import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_scriptframe.loading import blank
from spacy_scriptframe.text.segments import MAX_WORDS, segment
from spacy_scriptframe.text.words import plain

BLANK = blank()
PARTS = [
    "Tor",
    "é",
    "e\u0301",
    ".",
    "!",
    '"',
    "'",
    " ",
    "\n",
    "\xa0",
    "⚽",
    "33",
    "2:1",
    "球",
    "。",
]
TEXTS = st.one_of(st.text(), st.lists(st.sampled_from(PARTS), max_size=300).map("".join))


@pytest.mark.parametrize(
    "tokens",
    [
        ["l'", "arbitre"],
        ["qu’", "il"],
        ["Osei", "'s"],
        ["(", "2:1", ")"],
        ["2-1", "."],
        ["45+2'", ":"],
        ["90'+4'"],
        ["VfB", "-", "Kapitän"],
        ["⚽", "Mu\u0308ller"],
        ["进", "球", "了"],
        ["गोल", "!"],
    ],
)
def test_tokens(tokens):
    assert [token.text for token in BLANK("".join(tokens))] == tokens


@pytest.mark.parametrize(
    "sentences",
    [
        ["Er traf in der 33. Minute. ", "Dann war Pause."],
        ["It ended 2-1. ", "Nobody left."],
        ["The cross from\nMüller was\r\nlong. ", "It went out."],
        ["He didn't. ", "Osei did."],
        ["Harbour Town 1, Selby Rovers 2. ", "Osei scores."],
        ["12' Foul by Osei\r", "⚽ 14' Goal"],
        ["He found No. 9 again. ", "No. ", "Wide."],
        ["Late winner\n\n", "Okonjo scored."],
        ["12' Foul by Osei\n", "45+2' Corner"],
        ["M. Diallo joined St. Pauli vs. his wishes. ", "See club.example for more."],
        ["He left. ", '"Never again," he said.'],
        ["¡Gol! ", "¡Qué disparo!"],
        ["进球了。", "比分是一比零。"],
        ["\n\nFirst. ", "Second."],
    ],
)
def test_sentences(sentences):
    doc = BLANK("".join(sentences))
    segment([doc])
    assert [sentence.text_with_ws for sentence in doc.sents] == sentences


def test_sentences_that_are_set_are_kept():
    doc = Doc(BLANK.vocab, ["A", "goal", ".", "And", "more"], sent_starts=[1, 1, -1, -1, -1])
    assert [part.tokens for part in segment([doc])] == [[0], [1, 2, 3, 4]]


@given(TEXTS)
def test_every_word_is_owned_by_one_segment(text):
    doc = BLANK(text)
    segments = segment([doc])
    assert doc.text == text
    assert all(len(part.words) <= MAX_WORDS for part in segments)
    owned = [token for part in segments for token in part.tokens[part.owned]]
    assert owned == [token.i for token in doc if plain(token.text)]


@given(st.integers(1, 500))
def test_windows_cover_text_without_punctuation(length):
    segments = segment([BLANK("and on " * length)])
    assert [i for part in segments for i in part.tokens[part.owned]] == list(range(2 * length))
