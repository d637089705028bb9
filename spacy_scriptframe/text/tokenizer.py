"""One tokenizer for every language. It cuts finely, so that any phrase has token edges."""

import re

from spacy.language import Language
from spacy.tokenizer import Tokenizer

# What `\w` lacks of a word: combining marks, Indic vowel signs, joiners and the soft hyphen.
MARKS = (
    r"\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0670"
    r"\u0900-\u0963\u0970-\u0dff\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u1ab0-\u1aff\u1dc0-\u1dff"
    r"\u3099\u309a\u00ad\u200c\u200d"
)
# Han, kana and Thai are written without spaces, so each character is a token.
UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
LETTERS = rf"(?:[^\W_{UNSPACED}]|[{MARKS}])"
# These invisible characters are part of a word only between letters.
WORD = rf"{LETTERS}+(?:[\u200b\u200e\u200f\u2060\ufeff]+{LETTERS}+)*"
APOSTROPHE = "['’‘′´`]"

TOKEN = re.compile(
    rf"""(?ix)
      \S\ufe0f\u20e3?                                        # an emoji
    | \d+(?:{APOSTROPHE}?\+\d+)?{APOSTROPHE}(?!{LETTERS})    # 45+2'
    | \d+(?:[-–:.,+]\d+)+                                    # 2:1, 2-1, 1,500
    | {APOSTROPHE}s(?!{LETTERS})                             # Giggs|'s
    | {WORD}(?:{APOSTROPHE}(?=[aeiouyhà-ÿœ]))?               # a word; l'|arbitre
    | \.{{2,}}
    | \S[{MARKS}]*
    """
)


def make_tokenizer(nlp: Language) -> Tokenizer:
    """Make a plain spaCy Tokenizer in which every match of `TOKEN` is an infix."""
    return Tokenizer(nlp.vocab, rules={}, infix_finditer=TOKEN.finditer)
