"""Whom a question is about, and the statements that answers to it would make."""

import re
from dataclasses import dataclass

from brakes.text.words import FIRST_PERSON

# English names a person by their part with one of a few endings: applicant, resident, driver, donor, trustee.
_ROLE = re.compile(
    r"\b(?:the|this) ([a-z]+(?:ant|(?<!m)ent|er|or|ee|ist|idate)|person|individual)(?=['’]s\b|[\s?,])(?! of\b)",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(
    r"(?P<verb>am|is|are|was|were|do|does|did|has|have|had|will|would|can|could|should|must) "
    r"(?P<subject>(?:the|your|my|an?|any|their|his|her) \S+(?:(?<=['’]s) \S+)?"
    r"|(?:this|that|these|those) (?!an? |the |your |for )\S+(?= )|\S+) (?P<rest>.+)",
    re.IGNORECASE,
)
_SUBJECT = r"(?P<subject>(?:the|your|this|their|his|her) (?:\S+['’]s )?\S+|\S+)"
_CLAIMS = {
    r"(?:what|who) (?P<verb>is|are|was|were) (?P<subject>.+)": "{subject} {verb} {answer}",
    r"how (?:old|tall|long|large|big|far|heavy) (?P<verb>is|are|was|were) (?P<subject>.+)": "{subject} {verb} {answer}",
    rf"how (?:much|many)(?P<thing> .+?)? (?:do|does|did) {_SUBJECT} (?P<verb>\S+)(?P<rest> .+)?": (
        "{subject} {verb} {answer}{thing}{rest}"
    ),
    rf"(?:for )?how (?:long|many \w+) (?P<verb>has|have|had|do|does|did|must|will) {_SUBJECT} (?P<rest>.+)": (
        "{subject} {verb} {rest} for {answer}"
    ),
    r"how (?:much|many)(?P<thing> \S+) (?P<rest>.+)": "{answer}{thing} {rest}",
    rf"(?:when|on (?:what|which) date) (?P<verb>\S+) {_SUBJECT} (?P<rest>.+)": "{subject} {verb} {rest} on {answer}",
    rf"what (?:do|does|did) {_SUBJECT} (?P<verb>\S+)(?P<rest> .+)?": "{subject} {verb} {answer}{rest}",
}
_FROM_YOU = ((r"\byour\b", "my"), (r"\byou(?: are|['’]re)\b", "I am"), (r"\byou were\b", "I was"), (r"\byou\b", "I"))
_FROM_THEY = ((r"\b(?:their|his or her)\b", "my"), (r"\bthey are\b", "I am"), (r"\b(?:they|he or she)\b", "I"))
_AGREEMENT = (
    (r"\bI is\b", "I am"),
    (r"\bI has\b", "I have"),
    (r"\bI does\b", "I do"),
    (r"\b(to|for|with|by|of|from) I\b", r"\1 me"),
)


def roles_in(text: str) -> list[str]:
    """The words that may name a person by their part."""
    return [word.casefold() for word in _ROLE.findall(text)]


@dataclass(frozen=True)
class Wording:
    """A question, and what it calls the person whose case it is.

    The model does not know that "the applicant", a letter's "I" and a report's "she" are one person, so every text
    that it compares speaks of them as "I".
    """

    question: str
    person: str | None
    group: str | None = None  # such as "household" or "company", which a letter calls "we"

    def said(self, text: str) -> str:
        speaker = self.group or self.person
        return f'The {speaker} says: "{text}"' if speaker and FIRST_PERSON.search(text) else text

    def voiced(self, text: str) -> str:
        if self.person and not re.search(r"\b(?:I|[Mm]y|me)\b", text):
            text = re.sub(r"\b(?:[Hh]e|[Ss]he|(?:Mr|Mrs|Ms|Miss)\.?(?: [A-Z]\w+)+)\b", f"the {self.person}", text)
            text = re.sub(r"\b(?:[Hh]is|[Hh]er)\b(?= \w)", "my", text)
        return self._as_i(text)

    def affirmed(self, question: str | None = None) -> str:
        """What a yes says, to this question or another: "Has the applicant moved?" becomes "I have moved"."""
        return self._declared(question or self.question, "")

    def denied(self) -> str:
        """What a no says."""
        return self._declared(self.question, "not")

    def answered(self, answer: str) -> str:
        """What an answer says: "How much does the applicant owe?" and "$5" become "I owe $5"."""
        text = " ".join(self.question.split()).rstrip("?.: ")
        for pattern, template in _CLAIMS.items():
            if found := re.fullmatch(pattern, text, re.IGNORECASE):
                parts = found.groupdict("")
                if (thing := parts.get("thing", "").split()) and thing[0].rstrip("s") in answer:
                    parts["thing"] = ""
                return self._sentence(" ".join(template.format(answer=answer, **parts).split()))
        return f'The answer to "{self.question}" is {answer}.'

    def _declared(self, question: str, negation: str) -> str:
        text = " ".join(question.split()).rstrip("?.: ")
        if not (asked := _YES_OR_NO.fullmatch(text)):
            return self._sentence(f"it is not true that {text}" if negation else text)
        verb = "" if asked["verb"].casefold() in ("do", "does") and not negation else asked["verb"].casefold()
        return self._sentence(" ".join(filter(None, (asked["subject"], verb, negation, asked["rest"]))))

    def _sentence(self, text: str) -> str:
        if self.person and self.person in text.casefold():
            text = self._as_i(_rewrite(text, _FROM_THEY))
        text = _rewrite(text, _FROM_YOU)
        return f"{text[:1].upper()}{text[1:]}."

    def _as_i(self, text: str) -> str:
        named = rf"(?:\b(?:the|this|our) |\A){self.person}"
        return (
            _rewrite(text, ((rf"{named}['’]s\b", "my"), (rf"{named}\b(?!:)", "I"), *_AGREEMENT))
            if self.person
            else text
        )


def _rewrite(text: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text
