"""Word the questions about a list and its items."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from brakes.schemas.decision import Evidence, Missing
from brakes.schemas.fact import Value
from brakes.schemas.lists import item_described, question_for
from brakes.schemas.names import is_item, item_of, items_seen
from brakes.wording import excerpt, one_of, spoken

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


def questions_for(state: State) -> Callable[[str], str]:
    """Gives each fact's question. One about an item says which, and where it stands if it was read."""
    policy = state["brief"].policy
    readings = _readings(state) if policy.lists else {}
    values: dict[str, Value] = {each.fact: each.value for each in (*readings.values(), *state["brief"].given)}

    def worded(name: str) -> str:
        question, item = question_for(policy, name, values), readings.get(item_of(name))
        return f'{question} (See "{excerpt(item.quote, 80)}" in {item.place}.)' if item else question

    return worded


def _readings(state: State) -> dict[str, Evidence]:
    suggested = [each.suggestion for each in state["unsettled"].values() if each.suggestion and is_item(each.fact)]
    listed = [
        each.suggestion for each in state["unsettled"].values() if each.suggestion and each.suggestion.type == "list"
    ]
    # A later run knows unconfirmed items only by the quotes of their list.
    suggested += [
        each.model_copy(update=dict(quote) | {"fact": f"{each.fact}.{number}", "value": True})
        for each in listed
        for number, quote in enumerate(each.quotes, 1)
    ]
    return {each.fact: each for each in (*suggested, *state["claims"], *state["approved"])}


def confirmation(missing: Missing, state: State) -> Missing:
    """The question about a list, with the items that were found for a person to confirm."""
    readings, listed = _readings(state), missing.fact
    numbers = items_seen(filter(is_item, readings)).get(listed, ())
    if not numbers or numbers[-1] != len(numbers):
        return missing
    first, *others = items = [readings[f"{listed}.{number}"] for number in numbers]
    values = {name: each.value for name, each in readings.items()}
    names = "; ".join(item_described(state["brief"].policy, each.fact, values) for each in items)
    found = f"{len(items)} {spoken(listed) if others else one_of(spoken(listed))}"
    doubt = f"the documents show {found}, and there may be more: {excerpt(names, 500)}"
    change = {"fact": listed, "type": "list", "value": len(items), "also": tuple(each.quotes[0] for each in others)}
    suggestion = first.model_copy(update=change | {"doubt": doubt})
    return missing.model_copy(update={"reason": "unsure", "detail": doubt, "suggestion": suggestion})
