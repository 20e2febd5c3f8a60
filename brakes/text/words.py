"""The words of a text that carry its meaning, for comparing one text with another."""

import re
from functools import lru_cache

FIRST_PERSON = re.compile(r"\b(?:I|i(?=['’ ])|[Mm]y|[Ww]e|[Oo]ur|me)\b")
_WORD = re.compile(r"[^\W\d_]+")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")  # DueDate, VATRate
_ENDING = re.compile(r"(?<=...)(?:ie|ing|ed|ly|e|y)\Z")
_STEM = 6
# fmt: off
FUNCTION_WORDS = frozenset({
    "a", "an", "the", "this", "that", "these", "those", "any", "some", "each", "i", "me", "my", "we", "our", "you",
    "your", "he", "his", "she", "her", "it", "its", "they", "their", "them", "am", "is", "are", "was", "were", "be",
    "been", "being", "do", "does", "did", "has", "have", "had", "will", "would", "shall", "can", "of", "in", "on", "at",
    "to", "for", "from", "by", "with", "as", "and", "or", "but", "if", "what", "which", "who", "whom", "whose", "when",
    "where", "how", "much", "many", "there", "s", "t", "m", "ve", "d",
})
# How people and programs write "no value".
NO_VALUE = frozenset({
    "", "?", "??", "???", "-", "--", "---", "–", "—", ".", "n/a", "n.a.", "na", "#n/a", "<na>", "nan", "null", "(null)",
    "\\n", "none", "unknown", "not known", "not available", "not provided", "missing", "tbd", "tbc", "(blank)",
})
# fmt: on


def content_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(_RUN_TOGETHER.sub(" ", text).casefold()) if word not in FUNCTION_WORDS]


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return re.sub(r"(.)\1\Z", r"\1", _ENDING.sub("", re.sub(r"(?<=..[^s])s\Z", "", word)))[:_STEM]


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, content_words(text)))
