"""A value that one statement gives, and another makes incomplete or out of date."""

import re
from collections.abc import Sequence

from brakes.models.embedded.readings import Reading
from brakes.models.embedded.scope import SOMEONE_ELSE, objection, parts_up_to
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.topics import MONEY_TOPICS, topics_asked, topics_of, words_in
from brakes.rules.evidence import json_value
from brakes.rules.quantities import find_stated
from brakes.schemas.handoffs import Question

_ADDS = re.compile(r"\b(?:also|another|plus|on top|in addition|additional|as well|second job)\b", re.IGNORECASE)
_JOB_ENDED = re.compile(
    r"\bI(?:['’]ve| was| have| am| got| been| just| recently| since)*\s"
    r"(?:laid off|let go|fired|made redundant|out of work|quit|resigned|stopped working"
    r"|(?:lost|left) (?:my|that|the) job|(?:handed in|gave|given) (?:my )?notice)\b"
)
_TAKEN_BACK = re.compile(
    r"(?:[.;]|\bbut|\bthough|\bhowever,?|,(?= which))\s(?:that|this|it|which)\b[^.,;]{0,40}?"
    r"\b(?:no longer|any ?more|not (?:true|right|correct|the case)|wrong|untrue|incorrect|false|out of date|outdated"
    r"|a (?:lie|mistake|typo)|dispute|deny|end(?:s|ed)|stopped|closed"
    r"|(?<!not )(?<!n't )changed|was (?:before|back|in|\w+ ago|years|last))\b",
    re.IGNORECASE,
)


def is_unsettled(question: Question, reading: Reading, statements: Sequence[Statement], as_of: str) -> bool:
    """Whether there is more to add, as in "I also get a pension of $700", or the value is taken back."""
    at = statements.index(reading.statement)
    nearby = [each for each in statements[max(0, at - 5) : at + 6] if each.document == reading.statement.document]
    later = nearby[nearby.index(reading.statement) + 1 :]
    if _TAKEN_BACK.search(" ".join(each.text for each in (reading.statement, *later[:1]))):
        return True
    asked = topics_asked(question) & MONEY_TOPICS
    if question.type != "money" or not asked & {"income", "savings", "debt"}:
        return False
    if "income" in asked and any(_JOB_ENDED.search(each.text) for each in later):
        return True
    return any(_adds(question, each, reading, as_of) for each in nearby if _ADDS.search(each.text))


def _adds(question: Question, statement: Statement, reading: Reading, as_of: str) -> bool:
    text, asked = statement.text, topics_asked(question)
    for stated in find_stated(question.fact, question, text, 0, len(text)):
        span = stated.start, stated.end
        named = topics_of(frozenset(words_in(parts_up_to(text, *span)[0]))) & MONEY_TOPICS
        alike = named & asked or (named <= {"extra"} and bool(stated.measure.period) == ("income" in asked))
        if alike and stated.measure.currencies and json_value(stated.value) != reading.value:
            return objection(question, statement, as_of, span) != SOMEONE_ELSE
    return False
