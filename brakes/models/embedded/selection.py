"""Choose the statements that the model reads for a question."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from heapq import nlargest

from brakes.models.embedded.amounts import read_amount
from brakes.models.embedded.booleans import read_boolean
from brakes.models.embedded.phrases import read_choice, read_text
from brakes.models.embedded.readings import Reading
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.topics import relevance
from brakes.models.embedded.totals import is_unsettled
from brakes.schemas.handoffs import Question

CONSIDERED = 200
PER_QUESTION = 8
PER_TASK = 96  # which keeps a case of many facts inside the default cap on tokens

_READERS: dict[str, Callable[[Question, Statement, str], Iterator[Reading]]] = {
    "boolean": read_boolean,
    "choice": read_choice,
    "text": read_text,
}


def readings_of(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    for reading in _READERS.get(question.type, read_amount)(question, statement, as_of):
        yield replace(reading, tied=False) if statement.suspect else reading


def best_readings(question: Question, statements: Sequence[Statement], as_of: str, questions: int) -> list[Reading]:
    """The readings closest to a question, of statements about the right person and time, without repeats."""
    room = max(2, min(PER_QUESTION, PER_TASK // questions))
    chosen: dict[object, Reading] = {}
    for statement in nlargest(CONSIDERED, statements, key=lambda each: relevance(question, each.words)):
        if len(chosen) >= room:
            break
        for reading in readings_of(question, statement, as_of):
            if not reading.objection:
                if reading.tied and is_unsettled(question, reading, statements, as_of):
                    return []
                chosen.setdefault((reading.prompt, reading.value, reading.tied), reading)
    return list(chosen.values())[:room]
