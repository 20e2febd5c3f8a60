"""Whether a statement is about the person and the time that a question asks about."""

import re

from brakes.models.embedded.grammar import as_statement
from brakes.models.embedded.people import OTHERS, Subject, mentions_other, others_in
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.topics import names_of, related_to, relevance, topics_asked, words_in
from brakes.schemas.handoffs import Question

SOMEONE_ELSE = "it is about someone else"


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b".replace(" ", r"\s+"), re.IGNORECASE)


_UNSURE = _any(r"(?:not|n['’]t) (?:sure|know|remember|recall)|don['’]t know|unsure|whether|wonder\w*|maybe|perhaps")
_SUPPOSED = _any(
    r"if|unless|suppose|assuming|might|could|(?-i:may)|must(?!\s(?:admit|say|confess|tell))"
    r"|require\w*|threshold|minimum|maximum|example|wrongly|falsely|mistakenly|alleg\w+|accus\w+|claimed that"
)
_GENERAL = _any(r"(?<!on\s)average|median|typical(?:ly)?|going rate|advertised|applicants|others")
_UNDONE = _any(r"almost|nearly|can(?!['’])|afraid|worr(?:y|ied)")
_WISHED = _any(
    r"hop(?:e|es|ed|ing)|expect\w*|plan(?:s|ned|ning)?(?= (?:to|on))|intend\w*|aim\w*|want\w*|wish\w*|goal|target|dream"
    r"|will|would|should|\w+['’]ll|(?:going|about) to|next (?:year|month|week|spring|summer|autumn|fall|winter)"
    r"|likely|(?<!continue\s)(?<!used\s)(?<!failed\s)to (?:earn|make)|soon|once (?:I|we|my)"
    r"|offer(?:ed)?|promised|projected|forecast|anticipate\w*|desired|future|trying|considering|thinking|applied for"
    r"|hiring|interview\w*|needs?(?= [$£€])|applying for a (?:\w+ )?(?:job|role|position)"
    r"|starting (?:in|on|next|from)|rises to|due to (?:rise|start)"
)
_ENDED = _any(
    r"used to|previous(?:ly)?|former(?:ly)?|prior|until|back then|at the time|(?:old|last) (?:job|role|employer)"
    r"|was (?:withdrawn|revoked|cancell?ed)"
)
_REPLACED = _any(r"my (?:old|previous|former)")
_PAST = _any(
    r"was|were|earned|made|had|paid me|last (?:tax )?year|ago|before(?! tax| deductions)"
    r"|(?:I|s?he) (?:worked|lived|retired|received|paid|took|brought|drew|held|owed|kept)"
)
_NOW = _any(r"now|current(?:ly)?|today|these days|at present|this year|still|since")
_PRESENT = _any(r"am|is|are|earns?|makes?|have|has|works?|I['’]m")
_CHANGED_TO = re.compile(r"\b(?:raised|increased|cut|reduced|rose|fell|dropped|went|risen|gone|changed)\b.*\bto\s\Z")
_BEGAN = _any(r"(?:started|joined|began|moved|hired)\b[^$£€]* ago")
_ASKS_PAST = _any(r"did|was|were|last|past|previous\w*|prior|former|ever|ago|(?:19|20)\d\d")
_ASKS_WISH = _any(
    r"will|would|want\w*|plan\w*|inten\w+|expect\w*|need\w*|request\w*|appl(?:y|ying)|seek\w*|going|can|offer\w*"
)
_SHARED = _any(
    r"household|combined|joint(?:ly)?|together|between us|family"
    r"|we(?= (?:both )?(?:earn|make|bring|take|have))|our(?= (?:\w+ )?(?:income|earnings))"
    rf"|(?:{OTHERS}|he|she|(?-i:[A-Z]\w+)) and I"
)
_ASKS_OF_OTHER = re.compile(rf"(?:['’]s|\byour|\bthe|\btheir)\s(?:\w+\s)?{OTHERS}\b", re.IGNORECASE)
_OWNS_NUMBER = re.compile(rf"[-\s]*(?:old\s+)?{OTHERS}\b", re.IGNORECASE)
_IS_ONE = re.compile(r"\b(?:I am|I['’]m|as) an?\s\Z", re.IGNORECASE)  # a 37-year-old mother
_AGED_OTHER = re.compile(rf"\b(?:a|an|two|three|one)\s{OTHERS},?\s\(?(?:who\s(?:is|are)|aged?)\s\Z", re.IGNORECASE)
_OPENING = re.compile(r"(?!.*\bI\b)\S+(?:\s\S+){0,3}\s?")  # such as "Last year", before a comma
_THING = re.compile(
    r"(?:\Amy|\b(?:and|but) the) ((?:\w+ ){1,2})(?:is|was|has|had|went|\w+ed)\b(?! me\b|.*\bI\b)", re.IGNORECASE
)
_PART_END = re.compile(r",\s|[;(]|\b(?:and|but|plus|which|because)\b")
_YEAR = re.compile(
    r"\b(?:in|for|during|of|[Rr]eturn|[Yy]ear)\s((?:19|20)\d\d)\b|\b((?:19|20)\d\d)\s(?i:income|salary|earnings|tax)"
)


def parts_up_to(text: str, start: int, end: int) -> list[str]:
    """The stretch between commas and conjunctions that holds a span, then those before it, the nearest first."""
    *earlier, own = _PART_END.split(text[:start])
    return [own + text[start:end] + _PART_END.split(text[end:])[0], *reversed(earlier)]


def objection(question: Question, statement: Statement, as_of: str, span: tuple[int, int] | None = None) -> str | None:
    """Why the statement, or the value at a span of it, is not about what is asked."""
    asked = f"{question.question} {question.fact.replace('_', ' ')}"
    if _is_about_another(question, statement, asked, span):
        return SOMEONE_ELSE
    text = statement.value if statement.label.endswith("?") and not span else statement.text
    parts = parts_up_to(text, *span) if span else [text]
    told = " ".join((statement.heading, *parts))
    hedges = ((_SUPPOSED, told), (_GENERAL, parts[0]) if span else (_UNDONE, told))
    if _UNSURE.search(told) or any(hedge.search(words) and not hedge.search(asked) for hedge, words in hedges):
        return "it is supposed, not stated"
    # "I hope to retire, but I earn $40,000": the nearest part that gives a time decides.
    timed = next((part for part in parts if _gives_time(part)), "")
    if _OPENING.fullmatch(parts[-1]) and not _NOW.search(timed):
        timed = f"{parts[-1]} {timed}"
    timed = f"{statement.heading} {timed}"
    if _WISHED.search(timed) and not (_ASKS_WISH.search(asked) or (span and "loan" in topics_asked(question))):
        return "it is hoped for or still to come"
    if (
        _REPLACED.search(told)
        if question.type == "date"
        else _is_past(asked, timed, as_of, text[: span[0]] if span else None)
    ):
        return "it is about another time"
    return None


def _gives_time(part: str) -> bool:
    return any(cue.search(part) for cue in (_WISHED, _ENDED, _PAST, _NOW, _PRESENT))


def _is_past(asked: str, told: str, as_of: str, before_value: str | None) -> bool:
    years = {first or second for first, second in _YEAR.findall(told)}
    if asked_years := set(re.findall(r"\b(?:19|20)\d\d\b", asked)):
        return before_value is not None and bool(years) and not years & asked_years
    if _ASKS_PAST.search(asked):
        return before_value is not None and bool(re.search(r"\b(?:now|currently|this year)\b", told, re.IGNORECASE))
    if re.search(r"(?i)\b(?:has|have) .*(?:ed|been|had)\b", asked) and before_value is None:
        return False  # "Has the applicant missed a payment?" is about any time up to now
    if before_value is None:
        return bool(_ENDED.search(told) and not _NOW.search(told))
    if re.search(r"\bfrom\s\Z", before_value):
        return True
    if _CHANGED_TO.search(before_value) or _BEGAN.search(told) or (_NOW.search(told) and not _ENDED.search(told)):
        return False
    return bool(_ENDED.search(told) or _PAST.search(told) or years - {as_of[:4]})


def _is_about_another(question: Question, statement: Statement, asked: str, span: tuple[int, int] | None) -> bool:
    text = statement.text
    if span and topics_asked(question) & {"income", "age"} and _SHARED.search(text[: span[1] + 20]):
        return not _SHARED.search(asked)
    if wanted := _ASKS_OF_OTHER.search(question.question):
        named = others_in(f"{statement.heading} {text}")
        if named and not named & related_to(others_in(wanted[0])):
            return True
        if span and not statement.label and topics_asked(question) & {"income", "age"}:
            return not (_OWNS_NUMBER.match(text, span[1]) or _is_others(statement, span[0]))
        return not (named or _is_others(statement, len(text)))
    # "Does the applicant have children?" is answered by "My son is six", but not by "My sister has two".
    asked_of = related_to(frozenset(words_in(asked))) if mentions_other(asked) else frozenset()
    if statement.label and others_in(f"{statement.heading} {statement.label}") - asked_of:
        return True
    if span:
        owned = _OWNS_NUMBER.match(text, span[1]) or _AGED_OTHER.search(text[: span[0]])
        return bool(owned and not asked_of and not _IS_ONE.search(text[: span[0]])) or _is_others(statement, span[0])
    if asked_of and not others_in(text) - asked_of:
        return False
    # "My employer went bankrupt" does not say that the applicant did.
    thing = _THING.search(text) if as_statement(question.question).startswith("I ") else None
    if thing and not relevance(question, frozenset(words_in(thing[1]))):
        return True
    known = frozenset().union(*names_of(question))
    at = next((word.start() for word in re.finditer(r"\w+", text) if known & set(words_in(word[0]))), len(text))
    return _is_others(statement, at)


def _is_others(statement: Statement, at: int) -> bool:
    return statement.cast.subject_at(statement.text, at, statement.subject) is Subject.OTHER
