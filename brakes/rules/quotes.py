"""Find words that a model has copied from a text."""

import re

from brakes.text.sentences import Span

MAX_QUOTE = 1_000

# Models retype these, and a PDF breaks lines anywhere. Neither makes a quote invented.
_ALIKE = {mark: f"[{group}]" for group in ("'‘’", '"“”', "-–—−") for mark in group}


def find_words(text: str, words: str) -> Span | None:
    """The first place where they stand as whole words."""
    if len(words) > MAX_QUOTE or not any(map(str.isalnum, words)):
        return None
    pattern = r"[\s|]+".join("".join(_ALIKE.get(each) or re.escape(each) for each in word) for word in words.split())
    spans = (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))
    return next((span for span in spans if not any(_splits_word(text, at) for at in span)), None)


def _splits_word(text: str, at: int) -> bool:
    # Scripts from U+0E00 up, Thai and Chinese among them, put no spaces between words.
    return 0 < at < len(text) and all(letter.isalnum() and letter < "\u0e00" for letter in text[at - 1 : at + 1])
