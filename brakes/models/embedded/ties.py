"""Whether a statement says the very thing that is asked, and says it of the applicant.

There is no end to the ways of not saying it: "I turned down a salary of", "nurses here earn", "I advise students".
The model misses most of them. So this lists what is harmless, and any other word that governs the value unties it.
"""

import re

from brakes.models.embedded.grammar import ROLES
from brakes.models.embedded.people import Subject, mentions_other
from brakes.models.embedded.scope import parts_up_to
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.topics import MEASURING, NEGATION, names_of, related_to, relevance, topics_asked, words_in
from brakes.schemas.handoffs import Question

_AFFIRMING = (
    "confirm certify verify state declare admit confess say inform note show indicate list report record letter write "
    "pleased happy glad proud sorry afraid regret hereby let know answer hi hello dear thanks well ok payroll payslip "
    "stub statement credit according anyway frankly finally additionally furthermore moreover lastly"
)
_LINKING = (
    "come stand sit total equal run running receive draw take hold keep maintain remain continue become work live go "
    "went up make made fail fall fell file possess cut raised increased rose risen held consist rely"
)
_QUALIFYING = (
    "about around roughly approx approximately exactly only already always actually really honestly right today own "
    "present presently nowadays here full time base basic regular steady stable fixed personal overall modest perfect "
    "clean comfortable decent solid latest combined cumulative contracted pre tax annually annum account history "
    "figure all every single one two three four five six several few couple multiple once twice both either other "
    "unfortunately sadly accidentally regrettably zero however fortunately luckily thankfully truthfully recently last "
    "past ago yesterday again anymore because though due too whatsoever since before during after while out over "
    "through outright usd gbp eur dollars im ive longer myself excellent"
)
_TIMES = (
    "january february march april june july august september october november december spring summer autumn winter "
    "earlier born far moment lifelong"
)
_HARMLESS = MEASURING | frozenset(words_in(f"{_AFFIRMING} {_LINKING} {_QUALIFYING} {_TIMES}"))
_ALSO_HARMLESS = {
    "income": "job role position employment",
    "loan": "like need want wish seek look ask hope hoping",
    "work": "start joined began company firm",
    "start": "company firm",
    "rent": "landlord",
    "household": "home house flat apartment size",
    "savings": "managed",
}

_PREPOSITION = r"(?:as|at|in|on|of|to|by|for|from|with|about|since|after|during|through|despite|across|between|over)"
_WORD = r"[\w&.'’/-]+"
_PHRASE = rf"(?:(?!(?:who|which|that|I|{_PREPOSITION})\b){_WORD} )"
_PROPER = r"(?-i:(?:[A-Z][\w&.'’-]+ (?:& )?)+)"
# What can be left out of a clause with no change to who does what.
_ASIDES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\A.*(?::|\s[-–—])\s(?=(?:I|my)\b)",  # Update: I earn
        rf"\A\W*(?!by\b)(?:{_PREPOSITION}|due|working|being|having)\b.*(?=\b(?:I|we)\b)",  # As a nurse I earn
        rf"\A\W*{_PREPOSITION} {_WORD} .*?(?=\bmy\b)",  # At the clinic my salary is
        r"\A.*\bwhere (?=(?:I|my)\b)",  # I work at a bank where I earn
        rf"\bat (?:an?|the) {_PHRASE}+?(?=earning|making)|\S+[- ]years?[- ](?:old|of age)",
        rf"\A(?:{ROLES}|caller)(?:['’]s)? ",  # Applicant earns
        r"\bended up",
        rf"\A{_PHRASE}{{1,3}}(?=pays? me\b)",  # The district pays me
        rf"\b(?:I am|I['’]m|as) an? {_PHRASE}+?(?:who |(?=earning|making|aged|{_PREPOSITION}\b)|\Z)",
        rf"\b(?:at|for|with|by) (?:the )?{_PROPER}",  # I work at Acme earning
        rf"(?<=\w )(?:{_PREPOSITION} {_PHRASE}+?)+(?=(?:is|are|comes|pays|stands|totals|for|since)\b)",
    )
)
_SUBJECT = re.compile(r"\b(?:I|i|[Ww]e)\b")
_DESCRIBES = re.compile(r"\s*(?:(?:who|aged?|now)\b|(?:an? )?\Z)")  # goes with the words before its comma
_NAME = re.compile(r"\W*(?:(?:[Tt]his is|[Mm]y name is|I am|I['’]m) )?(?:[A-Z][\w.'’-]+ ?)+(?:here)?\W*")
_OPENER = re.compile(r"\W*(?:\w+ly|according to .*)\s*", re.IGNORECASE)
_ALONGSIDE = re.compile(r"\bwith (?:an? |the )?\Z")  # I work with students
_ANCHOR = re.compile(r"\b(?:I|me|my|we|our)\b", re.IGNORECASE)
# After an amount: "$90,000 a year in sales", "$72,000 (projected)", "$55,000, or at least it was".
_KIND = re.compile(r"(?: (?:a|per|each) \w+| \w+ly)? (?:in|of|worth of) (?:(?:my|the|this|that|an?) )?([a-z]+)")
_REMARK = re.compile(r"[\w ]{0,15}(?:\(|\s[-–—]\s)([^),.]*)")
_PROVISO = re.compile(
    r"[^.;]*?(?:\b(?:if|unless|until|provided|assuming|once|when)\b"
    r"|, (?:or|but (?!(?:I|my|am|have|hope|want|expect|plan|would)\b)))"
)


def is_amount_tied(question: Question, statement: Statement, start: int, end: int) -> bool:
    """Whether the words that govern an amount are the question's, or harmless."""
    before = f"{' '.join(statement.text[:start].split())} "
    own, *earlier = parts_up_to(before, len(before), len(before))
    if earlier and _DESCRIBES.match(own) and not _SUBJECT.search(own) and not _NAME.fullmatch(earlier[0]):
        own = f"{earlier.pop(0)} {own.strip()}"
    if not (earlier or words_in(own) or _ANCHOR.search(own) or "age" in topics_asked(question)):
        own += parts_up_to(statement.text[end:], 0, 0)[0]  # it is the subject: "Twelve people live in my building"
    return _leads_up(question, statement, own, earlier) and is_unqualified(question, statement, end)


def is_unqualified(question: Question, statement: Statement, end: int) -> bool:
    """Whether the words after an amount leave it as it stands."""
    after = re.sub(r"\s+", " ", statement.text[end:])
    kind = _KIND.match(after) if question.type == "money" or "age" in topics_asked(question) else None
    added = " ".join(found[1] for found in (kind, _REMARK.match(after)) if found)
    return is_explained(question, statement, added) and not _PROVISO.match(after)


def is_claim_tied(question: Question, statement: Statement) -> bool:
    """Whether the question's words are what the statement asserts, and not only what it mentions."""
    known, text = _known(question), statement.plain
    spans = [word.span() for word in re.finditer(r"\w+", text) if known & set(words_in(word[0]))]
    if not spans:
        return True  # as in "I pay on time", whose meaning lies in no one word
    start, _ = max(spans, key=lambda span: relevance(question, frozenset(words_in(parts_up_to(text, *span)[0]))))
    own, *earlier = parts_up_to(text[:start], start, start)
    rest = parts_up_to(text[start:], 0, 0)[0]
    # The thing asked about must head its phrase, unlike in "a call about the payment" or "a student adviser".
    thing = re.escape("".join(re.findall(r"\w+", question.question)[-1:]))
    heads = re.findall(rf"\b(?:an?|the|my|your) (\w+) (?:about|regarding|with) .*\b{thing}", rest)
    heads += re.findall(rf"\b{thing}s?(?:['’]s| from my)? ([a-z]+)", rest)
    return (
        _leads_up(question, statement, own, earlier)
        and is_explained(question, statement, " ".join(heads))
        and not _has_other_grammar(question, own + rest)
        and not (_ALONGSIDE.search(own) and " with " not in question.question)
    )


def _has_other_grammar(question: Question, clause: str) -> bool:
    """Whether the clause is a double negative, or differs from the question in voice or in tense."""
    if len([word for word in NEGATION.findall(clause) if word != "nor"]) > 1:
        return True
    if passive := re.search(r"\b(?:been|was|were) (\w+ed)\b", question.question):
        return bool(re.search(rf"\bI(?: have)? {passive[1]}\b", clause))  # to evict is not to be evicted
    verbs = "|".join(("was", "were", "had", *(rf"{word}e?d" for word in re.findall(r"\w+", question.question))))
    past = re.search(rf"(?i)\b(?:I|we|s?he|applicant) (?:once )?(?:{verbs})\b(?! born)", clause)
    return bool(past and re.match(r"(?i)(?:is|are|do|does)\b", question.question))


def _leads_up(question: Question, statement: Statement, own: str, earlier: list[str]) -> bool:
    """Whether the start of a clause, and what it takes from the parts before it, holds nothing unexplained."""
    own, *earlier = (f"{statement.cast.voiced(part.strip())} " for part in (own, *earlier))
    if not earlier and _is_of_no_one(question, statement, own):
        return False
    governing = [part for part in earlier if _OPENER.fullmatch(part)]
    if not (_ANCHOR.search(own) or ":" in own or any(map(_SUBJECT.search, earlier))):
        # "Nurses work hard and earn": the subject stands further back.
        governing += next((part for part in reversed(earlier) if not _NAME.fullmatch(part)), "").split()[:2]
    for aside in _ASIDES:
        own = aside.sub(" ", own).replace("  ", " ")
    return is_explained(question, statement, " ".join((*governing, own)))


def _is_of_no_one(question: Question, statement: Statement, opening: str) -> bool:
    """ "A missed payment costs" is about anyone, and "the job pays" may be one that the writer only wants."""
    first = "".join(opening.casefold().split()[:1])
    if first == "they":
        return statement.cast.first_person and " me " not in opening
    if statement.label or _ANCHOR.search(opening) or statement.cast.names & set(opening.split()):
        return False
    if statement.subject is Subject.OTHER and not mentions_other(question.question):
        return not _ANCHOR.search(statement.voiced)  # "My wife is a doctor. Salary is $140,000."
    whose_pay = "income" in topics_asked(question) and statement.cast.first_person
    return first in ("a", "an") or (whose_pay and first in ("the", "this", "that"))


def _known(question: Question) -> frozenset[str]:
    return related_to(frozenset().union(*names_of(question)))


def is_explained(question: Question, statement: Statement, text: str) -> bool:
    """Whether every word is the question's, related to one that is, or harmless."""
    also = " ".join((*statement.cast.names, *(_ALSO_HARMLESS.get(topic, "") for topic in topics_asked(question))))
    known = _known(question) | _HARMLESS | frozenset(words_in(also))
    return all(word in known or word[0].isdigit() for word in words_in(text))
