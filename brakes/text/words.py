"""The words of a text that carry its meaning, for comparing one text with another."""

import re

_WORD = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"(?<=...)(?:ies|ing|ed|es|ly|(?<!s)s|e|y)\Z")
_STEM = 6
# fmt: off
FUNCTION_WORDS = frozenset({
    "a", "an", "the", "this", "that", "these", "those", "any", "some", "each", "i", "me", "my", "we", "our", "you",
    "your", "he", "his", "she", "her", "it", "its", "they", "their", "them", "am", "is", "are", "was", "were", "be",
    "been", "being", "do", "does", "did", "has", "have", "had", "will", "would", "shall", "can", "of", "in", "on", "at",
    "to", "for", "from", "by", "with", "as", "and", "or", "but", "if", "what", "which", "who", "whom", "whose", "when",
    "where", "how", "much", "many", "there", "s", "t", "m", "ve", "d",
})
# fmt: on


def stems(text: str) -> frozenset[str]:
    words = _WORD.findall(text.casefold())
    return frozenset(_ENDING.sub("", word)[:_STEM] for word in words if word not in FUNCTION_WORDS)
