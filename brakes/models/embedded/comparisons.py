"""Questions such as "Is the applicant over 21?". Flan-T5 cannot compare numbers, so it reads one and code compares."""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from brakes.models.embedded.amounts import read_amount
from brakes.models.embedded.readings import Reading
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.topics import NEGATION, key_words, related_to
from brakes.rules.quantities import find_stated
from brakes.schemas.handoffs import Question
from brakes.schemas.units import YEAR

_BEFORE = {
    "more than|greater than|higher than|older than|longer than|over|above|exceeds?": operator.gt,
    "less than|fewer than|lower than|younger than|under|below": operator.lt,
    "at least": operator.ge,
    "at most|up to": operator.le,
}
_AFTER = {"more|over|older|above|longer|higher": operator.ge, "less|fewer|under|younger|below|lower": operator.le}
COMPARES = re.compile(
    rf"\b(?:{'|'.join(_BEFORE)}|before|after|since|within|between)\s(?:\w+\s){{0,3}}[$£€]?\d"
    rf"|\d.*\b(?:or|and) (?:{'|'.join(_AFTER)})\b",
    re.IGNORECASE,
)
_AGE = re.compile(
    r"(?:is|are) (?:you|the \w+)(?: aged?| currently)?(?: the age of| age)?(?: old| of age)?\W*", re.IGNORECASE
)


@dataclass(frozen=True)
class Comparison:
    amount: Question  # asks for the number itself
    holds: Callable[[float, float], bool]
    limit: float

    def read(self, statement: Statement, as_of: str) -> Iterator[Reading]:
        # "I have two dogs" says nothing of two children, and "I earn $900" nothing of earning it abroad.
        if self.amount.fact == "age" or key_words(self.amount.question) <= related_to(statement.words):
            for reading in read_amount(self.amount, statement, as_of):
                assert isinstance(reading.value, int | float)
                yield replace(reading, value=self.holds(reading.value, self.limit))


@lru_cache(maxsize=1024)
def comparison_in(text: str) -> Comparison | None:
    """The comparison, if the question makes one and asks nothing else."""
    anything = Question(fact="amount", type="number", question="How much?")
    limits = [each for each in find_stated("amount", anything, text, 0, len(text)) if not each.implied]
    if len(limits) != 1:
        return None
    [limit] = limits
    before, after = text[: limit.start], text[limit.end :]
    for words, holds in (_BEFORE | _AFTER).items():
        if words in _BEFORE:
            before, found = re.subn(rf"(?i)\b(?:{words}) (?=(?:the age of |age )?\Z)", "", before)
        else:
            after, found = re.subn(rf"(?i) (?:or|and) (?:{words})\b", "", after)
        if found and not re.search(r"\b(?:and|or)\b", before + after) and not NEGATION.search(text):
            unit = re.sub(r"[\d.,]+k?", " ", text[limit.start : limit.end]).strip()
            is_age = limit.measure.unit in (None, YEAR) and _AGE.fullmatch(" ".join(f"{before} {after}".split()))
            amount = (
                Question(fact="age", type="integer", question="How old is the applicant?")
                if is_age
                else Question(
                    fact="amount",
                    type="money" if limit.measure.currencies else "number",
                    question=f"{before}how {'much' if limit.measure.currencies else 'many'}{after}",
                    unit=unit or None,
                )
            )
            return Comparison(amount, holds, float(str(limit.value)))
    return None
