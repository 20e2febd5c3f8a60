"""How research gets through documents that are too long for one call."""

from collections.abc import Sequence

from brakes.models.base import Model, running_meter
from brakes.rules.lines import Line, number_lines
from brakes.rules.portions import closest, in_portions, size_of
from brakes.schemas.state import State
from brakes.schemas.work import Brief

BYTES_A_TOKEN = 3  # on the low side, so that a reading which is begun can be finished
TOO_LONG = "the documents are too long to read whole within the budget; raise its calls, tokens and steps"


def can_read_all(brief: Brief, model: Model) -> bool:
    """Whether the budget has room for every portion and then the validator."""
    portions = in_portions(number_lines(brief.documents), model.reading_limit)
    if len(portions) == 1:
        return True
    budget, used = running_meter().budget, running_meter().used()
    # Before it is sent, a call reserves a token for each byte.
    tokens = sum(map(size_of, portions[:-1])) // BYTES_A_TOKEN + model.reading_limit
    return (
        len(portions) + 1 <= budget.calls - used.calls
        and len(portions) + 3 <= budget.steps
        and (budget.tokens is None or tokens <= budget.tokens - used.tokens)
    )


def portions_to_read(state: State, lines: Sequence[Line], model: Model) -> list[list[Line]]:
    """The lines of this attempt, one portion for each call."""
    portions, reading = in_portions(lines, model.reading_limit), state["reading"]
    if len(portions) == 1 or reading.portion or not (state["history"] or reading.unread):
        return portions
    # A retry needs only what the first reading pointed at. A reading that cannot be finished can only suggest.
    facts = {name: state["brief"].policy.fact(name) for name in state["wanted"]}
    pointed = {number for name in facts for number in reading.pointed.get(name, ())}
    return [closest(lines, facts, model.reading_limit, around=pointed)]
