"""Cut passages into statements: clauses of prose, lines of a form, and questions with their answers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from brakes.models.embedded.people import Cast, Subject, mentions_other
from brakes.models.embedded.topics import words_in
from brakes.rules.instructions import is_instruction
from brakes.schemas.handoffs import Passage

LONGEST = 500  # characters, which leaves room for the question in the model's window
_WRAPPED = 55  # a line this long that ends in mid-sentence goes on below

_ASKS = r"(?:q|question|interviewer|caseworker|officer|agent)\s?\d{0,3}\s?[:.)]"
_ANSWERS = r"(?:a|ans|answer|applicant|claimant|client|caller|response)\s?\d{0,3}\s?:"
_OPENS_QUESTION = re.compile(rf"\s*{_ASKS}", re.IGNORECASE)
_OPENS_ANSWER = re.compile(rf"\s*(?:{_ANSWERS}|(?:yes|no)\W*\Z)", re.IGNORECASE)
_ANSWERED = re.compile(r"[:?]\s{0,9}(?:yes|no)\Z", re.IGNORECASE)
_OPENS_ITEM = re.compile(r"\s*(?:[-*•>|\[☐☒☑]|\d{1,2}[.)]\s|[A-Z][^.:\n]{0,40}:\s)")
_EXCHANGE = re.compile(
    rf"(?<!\S){_ASKS}\s*(?P<label>.{{1,400}}?)\s+{_ANSWERS}\s*(?P<value>.{{1,200}}?)(?=\s+{_ASKS}|\s*\Z|(?<=[a-z][.!])\s)",
    re.IGNORECASE | re.DOTALL,
)
_FIELD = re.compile(
    rf"[-*•|\s]*(?:\d{{1,2}}[.)]\s|{_ASKS})?(?:"
    r"(?P<question>[^.?!]{3,300}\?)[\s:|-]*"
    r"|(?P<label>[^\W\d](?:[^.:?!|\t\n]|\.(?!\s)){0,80}?)"
    r"(?:\s*:(?!\d\d\b)[\s*]*|\s*[|\t=]\s*|\s?\.{3,}\s?|(?<!,) {2,}|\s[-–]\s))"
    rf"(?:{_ANSWERS}\s*)?(?P<value>[^\s|][^?]{{0,200}}?)[\s|]*",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\.[a-z])(?<!\b(?:Mr|Ms|Dr|St|No|Rs|Jr|Sr))(?<!\b(?:Mrs|Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec))"
    r"(?<!\A\d)(?<!\A\d\d)(?<!\bSept)(?<!\bapprox)[.!?][\"'”’)\]]?(?=\s)|(?<=\.[a-zA-Z])\.(?=\s+(?:I|My|The)\b)"
)
_CLAUSE_END = re.compile(
    r"(?:;|,?\s(?:and|but|although|though|while|whereas|so(?! I (?:do|never|won|can))))"
    r"\s+(?=(?:I|my|he|she|his|her|we|our)\b(?!\s+(?:both|are)\b))"
)
# Before a joint, these show that the sentence goes on: a condition, or half a subject as in "my wife and I".
_ONE_THOUGHT = re.compile(
    r"\b(?:if|once (?:I|we|my)|unless|when|hope|whether|suppose|wish|that)\b"
    r"|(?:\A|,(?!\d)|\b(?:and|both|together|year))\W*(?:(?:my|the)\s+)?\w+\Z",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"I(?: would|['’]d)?(?: also)? (?:(?:like|want|wish|have|need) to|should|must|can)(?: also| honestly)? "
    r"(?:mention|say|add|note|state|confirm|certify|admit|confess|disclose|point out|(?:assure|tell) you)(?: that)? "
)
_CORRECTS = re.compile(
    r"(?:sorry|oops|correction|actually|no|I mean)\b.*\b(?:typo|should|meant?|mistake)\b", re.IGNORECASE
)
_NONE = re.compile(r"(?:I have |there are )?no (\D+)", re.IGNORECASE)
_SHORT_ANSWER = re.compile(r"(?:yes|no)[,.]|\W*(?:\w+\b\W*){1,4}\Z", re.IGNORECASE)
_PERSONAL = re.compile(
    r"(?!\W*(?i:(?:the |this )?applicant))"
    r"(?:.*\b(?:I|[Mm]y|[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b|\s*(?:[A-Z]\w+ ){1,3}(?:has|earns|works)\b)",
    re.DOTALL,
)
_DICTATED = re.compile(r"\b(?:applicant|eligible)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    document: str
    text: str  # a verbatim slice of its passage
    subject: Subject  # whom it is about, until it names someone else
    cast: Cast
    heading: str = ""
    label: str = ""  # of a form's line, or the question of an exchange
    value: str = ""
    suspect: bool = False  # it follows an instruction on its line, and may be part of it

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_in(self.text))

    @property
    def plain(self) -> str:
        return " ".join(self.text.split())

    @property
    def lacked(self) -> str:
        """What a bare "I have no debts" or "No missed payments" says that there is none of."""
        return note[1] if (note := _NONE.fullmatch(self.voiced)) else ""

    @cached_property
    def voiced(self) -> str:
        return self.cast.voiced(self.plain)


def read_statements(passages: Sequence[Passage]) -> list[Statement]:
    """What the passages state, less open questions, quoted mail, slips put right and what is addressed to a model."""
    statements: list[Statement] = []
    for statement in (each for passage in passages for each in _read(passage)):
        if _CORRECTS.match(statement.text) and statements and statements[-1].document == statement.document:
            statements.pop()
        statements.append(statement)
    return statements


def _read(passage: Passage) -> Iterator[Statement]:
    lines = [list(_without_instructions(line)) for line in _lines(passage.text) if not line.startswith(">")]
    cast = Cast.of("\n".join(piece for line in lines for piece, _ in line))
    heading, subject, filled = "", Subject.APPLICANT, False
    for line in lines:
        if not line and filled:
            heading = ""
        for text, label, value, suspect in ((*part, suspect) for piece, suspect in line for part in _parts(piece)):
            titled = (
                not label
                and len(text.split()) <= 5
                and not re.search(r"[.!,]\Z|\b(?!(?:19|20)\d\d\b)\d{3}|\b(?:I|[Mm]y)\b", text)
            )
            if titled or ("name" in label.casefold() and mentions_other(label)):
                heading, filled = text, False
            yield Statement(passage.document, text, subject, cast, heading if label else "", label, value, suspect)
            subject, filled = cast.last_named(text, subject), not titled


def _lines(text: str) -> Iterator[str]:
    """Lines, joined again where a sentence was wrapped or an answer stands below its question."""
    start, last = 0, ""
    for line in re.finditer(r"[^\n]*\n|[^\n]+", text):
        if line.start() and not _continues(last.rstrip(), line[0]):
            yield text[start : line.start()]
            start = line.start()
        last = line[0]
    yield text[start:]


def _continues(last: str, line: str) -> bool:
    if not last or not line.strip() or _OPENS_QUESTION.match(line):
        return False
    if last.endswith(":") and is_instruction(last):
        return True
    if _OPENS_ANSWER.match(line) and (last.endswith("?") or _OPENS_QUESTION.match(last)):
        return True
    if _OPENS_ITEM.match(line) or re.match(r"\s*\w+:\s", line) or last.endswith((".", "!")):
        return False
    if _ANSWERED.search(last) or is_instruction(line):
        return False
    if last.endswith(("?", ":")):
        return len(line.split()) <= 4
    dangling = re.search(r"\b(?:is|am|of|an?|the|my|to|and|earns?|not|never)\Z", last[-10:])
    return line.lstrip()[0].islower() or bool(dangling) or (len(last) >= _WRAPPED and "  " not in last.strip())


def _without_instructions(line: str) -> Iterator[tuple[str, bool]]:
    """The stretches of a line less instructions and what they dictate, and whether each may yet be part of one."""
    start, ordered, suspect = 0, False, False
    for first, last in _sentences(line):
        sentence = line[first:last]
        order, personal = is_instruction(sentence), _PERSONAL.match(sentence)
        dropped = order or (ordered and not personal and _DICTATED.search(sentence))
        if dropped or (suspect and personal):
            if kept := line[start:first].strip():
                yield kept, suspect
            start, suspect = last if dropped else first, bool(dropped)
        ordered = order
    if kept := line[start:].strip():
        yield kept, suspect


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        while end - start > LONGEST:
            cuts = (text.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in ("\n", "; ", ", ", " "))
            cut = next((at + 1 for at in cuts if at > 0), start + LONGEST)
            yield start, cut
            start = cut
        if text[start:end].strip():
            yield start, end
        start = end


def _parts(text: str) -> Iterator[tuple[str, str, str]]:
    """Each statement's text, with its label and value if it has them."""
    start = 0
    for exchange in _EXCHANGE.finditer(text):
        yield from _prose(text[start : exchange.start()])
        yield exchange[0], exchange["label"], exchange["value"]
        start = exchange.end()
    yield from _prose(text[start:])


def _prose(text: str) -> Iterator[tuple[str, str, str]]:
    question = None
    for start, end in _sentences(text):
        sentence = text[start:end].strip()
        if sentence.endswith("?"):
            question = start
            continue
        if question is not None and _SHORT_ANSWER.match(sentence):
            sentence = text[question:end].strip()
        question = None
        for cell in re.split(r"(?<=\S)(?: {2,}|\t+|\s\|\s|[;,]\s)(?=[A-Z][\w ]{1,30}:\s)", sentence):
            if field := _FIELD.fullmatch(cell):
                yield cell, (field["question"] or field["label"]).strip("* "), field["value"]
            else:
                yield from ((clause, "", "") for clause in _clauses(cell))


def _clauses(sentence: str) -> Iterator[str]:
    start = courtesy.end() if (courtesy := _COURTESY.match(sentence)) else 0
    for joint in _CLAUSE_END.finditer(sentence, start):
        if "but" in joint[0] or not _ONE_THOUGHT.search(sentence[start : joint.start()]):
            yield sentence[start : joint.start()]
            start = joint.end()
    yield sentence[start:]
