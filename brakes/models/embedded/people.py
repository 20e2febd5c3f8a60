"""Whom a statement is about. Flan-T5 gives a husband's pay as the applicant's, so code keeps track."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from brakes.models.embedded.grammar import ROLES, in_first_person
from brakes.models.embedded.topics import NEGATION, topics_of, words_in

OTHERS = (
    r"(?:husband|wife|spouse|partner|fianc[eé]e?|(?:boy|girl)?friend|ex|(?:grand|step)?(?:mother|father|parent|son|"
    r"daughter|child(?:ren)?)|mum|mom|dad|grandma|grandpa|kid|baby|eldest|oldest|youngest|brother|sister|sibling|"
    r"twin|aunt|uncle|cousin|niece|nephew|neighbou?r|(?:room|flat|house)mate|colleague|co-?worker|boss|manager|"
    r"supervisor|landlord|landlady|guarantor|co-?(?:signer|applicant|borrower)|depend[ae]nt|referee|predecessor)s?"
)
_NAME = r"(?-i:[A-Z][a-z]+(?:[- ][A-Z][a-z]+){0,2})"
_ACTS = (
    r"(?:earns|makes|work(?:s|ed)|turned|lives|has|had|owns|receives|takes|missed|is|was|started|joined|gets|does)\b"
)
_PAPERS = r"(?:note|record|report|letter|statement|comment|remark|file)s?\b"  # whose author is not their subject
_MENTION = re.compile(
    r"\b(?:(?P<writer>I\b|me\b|mine\b)"
    rf"|(?P<applicant>(?:the|this|our)\s(?:{ROLES})\b(?!['’]s\s{OTHERS}))"
    rf"|(?P<other>my\s(?:{ROLES}|lodger|assistant)s?\b|\b(?:know|knew|met)\s(?:an?\s\w+|someone|people)\b"
    rf"|(?:(?:my|our|his|her|their|the|\w+['’]s)\s(?:[\w-]+\s)??|\A\W*){OTHERS}\b(?:,?\s{_NAME})?)"
    r"|(?P<owner>my\b)|(?P<pronoun>(?:he|she|his|her)\b)"
    rf"|(?P<name>{_NAME})(?=['’]s\s(?!{_PAPERS})|,\s(?:aged?\s)?\d\d?\b|\s+{_ACTS}))",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"(?:the|it|that|this|they)\b", re.IGNORECASE)
_OTHER = re.compile(rf"\b{OTHERS}\b", re.IGNORECASE)
_AS_OBJECT = re.compile(r"\b(?:with|for|to|from|by|of|after|support|pay|like|than)\s\Z", re.IGNORECASE)
_DESCRIBED = re.compile(r"['’]s?\s|,?\s?\(?(?:who|whose|aged?|\d)")
_VOUCHES = re.compile(
    rf"\b(?:confirms?|certif(?:y|ies)|verif(?:y|ies)|behalf of|reference for|recommend)\s(?:that\s)?"
    rf"(?:(?:Mr|Mrs|Ms|Dr)\.?\s)?(?!My\b|The\b)({_NAME})"
)
_SPEAKS_FOR_ANOTHER = re.compile(
    rf"\b(?:(?:writing|applying) for|on behalf of) my {OTHERS}\b"
    rf"|\bI am the {OTHERS} of (?:Mr|Mrs|Ms|Dr|the applicant)\b"
)
_SIGNED = re.compile(
    rf"(?:name is|\bI am|\bI['’]m|\bI,"
    r"|(?im:^(?:full |applicant |employee )?(?:name|applicant|employee|from):))"
    rf"\s+({_NAME})"
    rf"|\n({_NAME})\s*\Z"
)
_PAYSLIP = re.compile(r"\b(?:pay ?(?:slip|stub|period|date)|net pay|ytd|earnings statement)\b", re.IGNORECASE)
_NOT_NAMES = re.compile(
    r"(?:Here|Total|Net|Annual|Monthly|Base|Always|Only|Once|Recently|Previously|Unfortunately|Account|Payment"
    rf"|(?i:{ROLES})|(?:Every|No|Some|Any)(?:thing|body|one))\b"
)


class Subject(Enum):
    APPLICANT = auto()
    OTHER = auto()


def mentions_other(text: str) -> bool:
    return bool(_OTHER.search(text))


def others_in(text: str) -> frozenset[str]:
    """The stems of the words for other people."""
    return frozenset(words_in(" ".join(_OTHER.findall(text))))


@dataclass(frozen=True)
class Cast:
    """Who is who in one document."""

    first_person: bool  # its "I" is the applicant, and not someone who vouches for them
    names: frozenset[str]  # the applicant's
    payslip: bool = False

    @classmethod
    def of(cls, text: str) -> Self:
        if vouched := _VOUCHES.search(text):
            return cls(False, frozenset(vouched[1].split()), bool(_PAYSLIP.search(text)))
        if _SPEAKS_FOR_ANOTHER.search(text):
            return cls(False, frozenset())
        first_person = bool(re.search(r"\b(?:I|i(?=['’ ])|[Mm][Yy])\b", text))
        names = {word for signed in _SIGNED.finditer(text) for word in (signed[1] or signed[2]).split()}
        if not first_person:
            named = (each["name"] for each in _MENTION.finditer(text) if each["name"] and _is_name(each["name"]))
            names.update(next(named, "").split())
        return cls(first_person, frozenset(names), bool(_PAYSLIP.search(text)))

    def last_named(self, text: str, before: Subject) -> Subject:
        """Whom a "he" or "she" after this text would mean."""
        return self.subject_at(text, len(text), before)

    def subject_at(self, text: str, at: int, before: Subject) -> Subject:
        """Whom the text speaks of at a place, given whom the statement before it was about."""
        subject = before if _REFERS_BACK.match(text) else Subject.APPLICANT
        for mention in _MENTION.finditer(text):
            if mention.start() >= at:
                break
            if mention["other"]:
                if not _AS_OBJECT.search(text[: mention.start()]) or _DESCRIBED.match(text, mention.end()):
                    subject = before = Subject.OTHER
            elif mention["pronoun"]:
                subject = Subject.OTHER if self.first_person else before
            elif mention["name"]:
                if _is_name(mention["name"]) and not text.endswith(" at ", 0, mention.start()):
                    subject = before = Subject.APPLICANT if self._is_applicant(mention["name"]) else Subject.OTHER
            else:
                subject = Subject.APPLICANT if self.first_person or mention["applicant"] else Subject.OTHER
        return subject

    def voiced(self, text: str) -> str:
        """A statement about the applicant, as they would make it."""
        if not self.first_person and self.names:
            name = rf"(?:\b(?:Mr|Mrs|Ms|Dr)\.? )?\b(?:{'|'.join(self.names)})\b"
            text = re.sub(rf"{name}(?: {name})*", "the applicant", text)
        if not self.first_person:
            text = re.sub(r"\A(?:His|Her|his|her)\b", "My", re.sub(r"\b(?:[Hh]e|[Ss]he)\b", "the applicant", text))
        return in_first_person(text)

    def _is_applicant(self, name: str) -> bool:
        return set(name.split()) - {"Mr", "Mrs", "Ms", "Dr"} <= self.names


def _is_name(words: str) -> bool:
    """A capital also starts "No missed payments" and "Salary is $40,000"."""
    stems = frozenset(words_in(words))
    return bool(stems) and not (_NOT_NAMES.match(words) or NEGATION.search(words) or topics_of(stems))
