"""Turn a yes-or-no question into the statement that a yes would make."""

import re

ROLES = (
    "applicant|claimant|employee|borrower|tenant|customer|client|student|patient|candidate|member|person|"
    "individual|worker|driver|policyholder|buyer|taxpayer|requester|user|veteran|traveller|passenger"
)
_PERSON = re.compile(rf"\b(?:the|this) ({ROLES})\b", re.IGNORECASE)
_QUESTION = re.compile(
    r"(?P<verb>am|is|are|was|were|do|does|did|has|have|had|will|would|can|could|should|must) "
    r"(?P<subject>(?:the|your|my|an?|any|their|his|her) \S+(?:(?<=['’]s) \S+)?"
    r"|(?:this|that|these|those) (?!an? |the |your |for )\S+(?= )|\S+) (?P<rest>.+)",
    re.IGNORECASE,
)
_TO_FIRST_PERSON = (
    (rf"\b(?:the|this) (?:{ROLES})['’]s\b|\byour\b", "my"),
    (r"\byou(?: are|['’]re)\b", "I am"),
    (r"\byou were\b", "I was"),
    (rf"\b(?:the|this) (?:{ROLES}) is\b", "I am"),
    (rf"\b(?:the|this) (?:{ROLES}) has\b", "I have"),
    (rf"\b(?:the|this) (?:{ROLES})\b", "I"),
    (r"\b(to|for|with|by|of|from) (?:you|I)\b", r"\1 me"),
    (r"\byou\b", "I"),
)


def person_in(question: str) -> str | None:
    """What the question calls the person whose case it is."""
    return found[1].casefold() if (found := _PERSON.search(question)) else None


def as_statement(question: str, *, first_person: bool = True) -> str:
    """ "Has the applicant moved?" becomes "I have moved.", or "The applicant has moved."."""
    text = " ".join(question.split()).rstrip("?.: ")
    if asked := _QUESTION.fullmatch(text):
        verb = asked["verb"].casefold()
        text = " ".join((asked["subject"], *(() if verb in ("do", "does") else (verb,)), asked["rest"]))
    if first_person or not person_in(text):
        for pattern, replacement in _TO_FIRST_PERSON:
            text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return f"{text[:1].upper()}{text[1:]}."
