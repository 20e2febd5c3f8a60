"""The questions that a decision puts to a person, each with why it is asked."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brakes.nodes.support.goal import Assessment
from brakes.nodes.support.lists.questions import confirmation, questions_for
from brakes.nodes.support.told import asked_again, held_back
from brakes.schemas.decision import Missing
from brakes.schemas.names import is_item, list_of
from brakes.wording import capital, excerpt

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


def open_questions(state: State, assessment: Assessment) -> tuple[Missing, ...]:
    needed, given = assessment.evaluation.needed, {each.fact for each in state["brief"].given}
    # What is in doubt about an item that has yet to be confirmed will matter once it is.
    doubtful = (fact for fact in state["unsettled"] if list_of(fact) in needed and not (is_item(fact) or fact in given))
    questions, worded = [], questions_for(state)
    for fact in dict.fromkeys([*needed, *doubtful]):
        if disputed := assessment.disputed.get(fact):
            questions.append(
                disputed.model_copy(update={"question": f"{worded(fact)} ({capital(str(disputed.detail))}.)"})
            )
        else:
            questions.append(_missing(fact, worded(fact), state))
    return tuple(questions)


def _missing(fact: str, question: str, state: State) -> Missing:
    """The question, with why it is asked and any value that a person need only confirm."""
    brief = state["brief"]
    missing = state["unsettled"].get(fact) or Missing(fact=fact, question=question, reason="not_stated")
    if "." in fact:
        missing = missing.model_copy(update={"question": question})
    elif fact in brief.policy.lists:
        missing = confirmation(missing, state)
    read = next((each for each in reversed(state["approved"]) if each.fact == fact), None)
    if (
        brief.case.told
        and (answer := held_back(brief.case).get(fact))
        and not (missing.suggestion and fact in brief.policy.lists)
    ):
        return asked_again(missing, answer, read, brief)
    change: dict[str, object] = {}
    if missing.reason != "conflict" and (
        unread := excerpt("; ".join(brief.unread_parts), 500) or state["reading"].unread.get(fact)
    ):
        change = {"reason": "unreadable", "detail": unread}
        if read and not read.between:
            change["suggestion"] = read.model_copy(update={"doubt": "not everything was read"})
    elif read and read.between:
        change = {"reason": "unsure", "detail": f"{read.working}, which is too rough to decide on"}
    elif read and missing.reason == "not_stated":
        doubt = "it was read for an item that nobody has confirmed"
        change = {"reason": "unsure", "detail": doubt, "suggestion": read.model_copy(update={"doubt": doubt})}
    elif state["stop"] and brief.documents and _was_open(fact, state):
        change = {"reason": "unsure", "detail": "the run was stopped before it was settled"}
    return missing.model_copy(update=change) if change else missing


def _was_open(fact: str, state: State) -> bool:
    """A claim that awaits the validator is no more settled than one that was never found."""
    is_claimed = any(each.fact == fact for each in state["claims"])
    return (is_claimed or fact in state["wanted"]) and fact not in state["unsettled"]
