"""What a text is about, by its words. This picks the statements that are worth the model's time."""

import re
from functools import lru_cache

from brakes.models.embedded.grammar import ROLES
from brakes.rules.vocabulary import TOPICS
from brakes.schemas.handoffs import Question

_WORD = re.compile(r"[^\W_]+(?:['’][a-z]+)?")
_FILLER_WORDS = (
    "a an the this that these those it its i me my mine we our us you your he she his her him they their them there "
    "am is are was were be been being do does did has have had having will would can could should may must "
    "of to in on at for by with from as and or but if so than then any some ever yet also still just very "
    "what which who whom whose when where how many much long kind type current currently now please "
    "not no never yes none q question get got"
)
_FILLER = frozenset(_FILLER_WORDS.split())
NEGATION = re.compile(
    r"\b(?:no|not|never|none|nor|neither|without|cannot|nothing|nobody|zero|nil|\w+n['’]t"
    r"|(?:do|does|did|is|are|was|have|has|ca)nt)\b",
    re.IGNORECASE,
)
MONEY_TOPICS = frozenset({"income", "loan", "savings", "debt", "rent", "price", "extra"})
_IDIOMS = {
    re.compile(rf"\bwe pay (?=(?:him|her|mr|mrs|ms|the (?:{ROLES}))\b)"): "salary ",
    re.compile(rf"\b(?:the|this) (?:{ROLES})\b|\w+n['’]t"): "",
    re.compile(r"\bpa(?:y|ys|id|ying)\b[\w ]{0,20} on time"): "punctual payment",
    re.compile(r"\bon time"): "punctual",
    # To pay is to spend, though to be paid is to earn.
    re.compile(
        r"\b(?:i|we|you|s?he|they|to|also|and|do|does|did)\s+(?:\w+ly )?pa(?:ys?|id)\b(?!:| is| me| myself)"
    ): "spend",
    re.compile(r"\b(?:(?:tak|bring)(?:es?|s|ing)?[- ]home|(?:pull|rak)(?:s|es?|ing)? in)\b"): "earn",
    re.compile(r"\b(?:fail\w* to (?:make|pay)|f[ae]ll(?:en)? behind)"): "missed",
}


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return (re.sub(r"(?<=\w{3})(?:ings?|ed|es|(?<!s)s|e|y|ies|ied)\Z", "", word))[:6]


def words_in(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    plain = text.casefold()
    for idiom, meaning in _IDIOMS.items():
        plain = idiom.sub(meaning, plain)
    bare = (re.split("['’]", word)[0] for word in _WORD.findall(plain))
    return [_stem(word) for word in bare if word not in _FILLER]


_TOPIC_WORDS = {topic: frozenset(words_in(words)) for topic, words in TOPICS.items()}


# These say how a thing is measured, and not what it is: an annual budget is no annual income.
MEASURING = frozenset(
    words_in("annual year yearly month monthly week weekly day hour date per each amount total number status")
)


def key_words(text: str) -> frozenset[str]:
    return frozenset(words_in(text)) - MEASURING


def denied_in(text: str) -> frozenset[str]:
    """The words that follow a negation, up to the next comma or conjunction."""
    parts = (NEGATION.split(part, maxsplit=1) for part in re.split(r"[,;]|\b(?:and|but|because|so)\b", text))
    return frozenset(word for _, *denied in parts for word in words_in(" ".join(denied)))


def topics_of(words: frozenset[str]) -> frozenset[str]:
    return frozenset(topic for topic, members in _TOPIC_WORDS.items() if members & words)


@lru_cache(maxsize=4096)
def related_to(words: frozenset[str]) -> frozenset[str]:
    return words.union(*(_TOPIC_WORDS[topic] for topic in topics_of(words)))


@lru_cache(maxsize=1024)
def names_of(question: Question) -> tuple[frozenset[str], ...]:
    """The key words of each thing that a fact is called: its question, name, aliases and choices."""
    asked = key_words(question.question) or frozenset(words_in(question.question))
    return tuple(filter(None, (asked, *map(key_words, (question.fact, *question.aliases, *question.choices)))))


@lru_cache(maxsize=1024)
def topics_asked(question: Question) -> frozenset[str]:
    topics = topics_of(frozenset().union(*names_of(question)))
    return topics - {"price"} if topics & {"rent", "loan", "debt"} else topics  # "How much rent do you pay?"


def relevance(question: Question, words: frozenset[str]) -> float:
    """The share of the question's key words, or of another name's, that these words have or are related to."""
    related = related_to(words)
    shares = []
    for at, name in enumerate(names_of(question)):
        # A fact's name is a word or two, so one related word would match all of it.
        weight = 0.5 if at else 0.8
        shares.append((len(name & words) * (1 - weight) + len(name & related) * weight) / len(name))
    return max(shares, default=0)


def is_named_by(question: Question, label: str) -> bool:
    """Whether a form's label or question is the fact's own, but for its grammar."""
    names = (question.question, question.fact.replace("_", " "), *question.aliases)
    return any(_gist(name) == _gist(label) for name in names if _gist(name)[0] or name.casefold() == label.casefold())


@lru_cache(maxsize=4096)
def _gist(text: str) -> tuple[frozenset[str], bool, bool, bool]:
    past, future = (bool(re.search(rf"(?i)\b(?:{words})\b", text)) for words in ("was|were|had", "will|would"))
    return frozenset(words_in(text)), bool(NEGATION.search(text)), past, future
