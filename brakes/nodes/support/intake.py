"""Intake checks a run's input, and turns it into the state that the run starts from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from brakes.errors import InputError
from brakes.nodes.support.briefs import Briefing, with_answers
from brakes.nodes.support.starting import can_read_on, follow, start
from brakes.schemas.base import parse
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import Update


def intake(given: Mapping[str, Any], context: Context | None, run_id: str) -> Update:
    """The state that a run starts from, or nothing if the run is under way."""
    has_input = any(key in given for key in ("policy", "case", "previous", "answers"))
    if not has_input and "brief" in given and given["brief"].run_id == run_id:
        return {}
    policy, case, previous = _checked(given)
    context = context or Context()
    if previous and not context.as_of:
        context = context.model_copy(update={"as_of": previous.as_of})
    brief = Briefing(policy, context).brief(case, run_id)
    state = follow(previous, brief, can_read_on(previous, context)) if previous else start(brief)
    if given.get("answers"):
        state["brief"] = with_answers(state["brief"], given["answers"])
    return state


def _checked(given: Mapping[str, Any]) -> tuple[Policy, Case, Decision | None]:
    for key in ("policy", "case"):
        if given.get(key) is None:
            raise InputError(f"{key}: is required; the input is {{'policy': ..., 'case': ...}}")
    if isinstance(given["policy"], str):
        raise InputError("policy: should be load_policy(path) or the policy's content as a dict, not text or a path")
    policy, case = parse(Policy, given["policy"], "policy"), parse(Case, given["case"], "case")
    return policy, case, parse(Decision, given["previous"], "previous") if given.get("previous") else None
