"""The form in which the network reads a token, so that typography does not change a result."""

import unicodedata
from functools import lru_cache

# The network reads this much of a token. No word is longer; a pasted key or blob may be.
MAX_WORD_CHARS = 64
PLAIN = str.maketrans(
    dict.fromkeys("’‘‚‛′´`‹›", "'") | dict.fromkeys("“”„‟″«»", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
# Emoji and other symbols, skin tones, and control, format, surrogate, private and unassigned codes.
UNREAD = frozenset({"So", "Sk", "Me", "Cc", "Cf", "Cs", "Co", "Cn"})
EMOJI_SELECTOR = "\ufe0f"


@lru_cache(maxsize=50_000)
def plain(token: str) -> str:
    """Normalise a token. Spaces, emoji and invisible characters become the empty string."""
    if EMOJI_SELECTOR in token:
        return ""
    kept = "".join(c for c in token.translate(PLAIN) if unicodedata.category(c) not in UNREAD)
    word = "".join(unicodedata.normalize("NFKC", kept).split())[:MAX_WORD_CHARS]
    # Encoders shred words in capitals into single letters.
    return word.replace("İ", "I").lower() if word.isupper() else word
