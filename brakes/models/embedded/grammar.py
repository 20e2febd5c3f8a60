"""Whom a question is about, and the statement that a yes to it would make."""

import re
from functools import lru_cache

FIRST_PERSON = re.compile(r"\b(?:I|i(?=['’ ])|[Mm]y|[Ww]e|[Oo]ur|me)\b")
# English names a person by their part with one of a few endings: applicant, resident, driver, donor, trustee.
_ROLE = r"(?:[a-z]+(?:ant|(?<!m)ent|er|or|ee|ist|idate|payer|holder)|person|individual)"
_PERSON = re.compile(rf"\b(?:the|this) ({_ROLE})(?=['’]s\b|[\s?,])(?! of\b)", re.IGNORECASE)
_QUESTION = re.compile(
    r"(?P<verb>am|is|are|was|were|do|does|did|has|have|had|will|would|can|could|should|must) "
    r"(?P<subject>(?:the|your|my|an?|any|their|his|her) \S+(?:(?<=['’]s) \S+)?"
    r"|(?:this|that|these|those) (?!an? |the |your |for )\S+(?= )|\S+) (?P<rest>.+)",
    re.IGNORECASE,
)
_FROM_YOU = ((r"\byour\b", "my"), (r"\byou(?: are|['’]re)\b", "I am"), (r"\byou were\b", "I was"), (r"\byou\b", "I"))
_FROM_THEY = ((r"\b(?:their|his or her)\b", "my"), (r"\bthey are\b", "I am"), (r"\b(?:they|he or she)\b", "I"))
_AGREEMENT = (
    (r"\bI is\b", "I am"),
    (r"\bI has\b", "I have"),
    (r"\bI does\b", "I do"),
    (r"\b(to|for|with|by|of|from) I\b", r"\1 me"),
)


def person_in(question: str) -> str | None:
    """What the question calls the person whose case it is."""
    return found[1].casefold() if (found := _PERSON.search(question)) else None


@lru_cache(maxsize=1024)
def as_statement(question: str) -> str:
    """What the applicant says by answering yes: "Has the applicant moved?" becomes "I have moved"."""
    text = " ".join(question.split()).rstrip("?.: ")
    if asked := _QUESTION.fullmatch(text):
        verb = asked["verb"].casefold()
        text = " ".join((asked["subject"], *(() if verb in ("do", "does") else (verb,)), asked["rest"]))
    if person := person_in(question):
        text = in_first_person(_rewrite(text, _FROM_THEY), person)
    text = _rewrite(text, _FROM_YOU)
    return f"{text[:1].upper()}{text[1:]}."


def in_first_person(text: str, person: str) -> str:
    """With "I" for "the applicant". The model does not know that two ways to name a person mean the same one."""
    named = rf"(?:\b(?:the|this|our) |\A){person}"
    return _rewrite(text, ((rf"{named}['’]s\b", "my"), (rf"{named}\b(?!:)", "I"), *_AGREEMENT))


def _rewrite(text: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text
