"""A drafter whose proposals code checks, under the same guard and contracts as a review."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from langgraph.graph import START, StateGraph

from brakes.drafting.proposal import Draft, DraftTask, Proposal, check_proposal
from brakes.errors import InputError, SetupError
from brakes.graph.limits import case_budget
from brakes.guard import ContractViolation, Stop, Usage, guard, stop_of, usage_of
from brakes.models.base import running_meter
from brakes.models.names import is_hosted, model_name, open_model
from brakes.nodes.asking import Agent
from brakes.schemas.context import Context
from brakes.traces import Recorder

MAX_CHARACTERS = 30_000
# A draft is one long reply, so it gets more room than a case.
LIMITS = {"seconds": 180, "tokens": 120_000}
ITEMS = 20

DRAFTER = Agent("drafter", Proposal, package="brakes.drafting")


class DraftState(TypedDict, total=False):
    text: str
    model: str
    attempts_left: int
    problem: str | None
    draft: Draft


def drafter(state: DraftState) -> DraftState:
    meter, task = running_meter(), DraftTask(text=state["text"], problem=state.get("problem"))
    try:
        proposal = DRAFTER.ask(open_model(state["model"]), meter, task, ITEMS, None)
        if proposal.escalate:
            meter.halt("agent", "The drafter says that the text is not an eligibility policy.")
            return {"problem": proposal.escalate}
        return {"draft": check_proposal(proposal, state["text"]), "problem": None}
    except (ContractViolation, InputError) as problem:
        if isinstance(problem, ContractViolation) and problem.kind == "refused":
            meter.halt("refused", "The model refused to draft this policy.")
        elif state["attempts_left"] == 1:
            meter.halt(
                "contract" if isinstance(problem, ContractViolation) else "attempts", "No draft passed the checks."
            )
        return {"problem": str(problem), "attempts_left": state["attempts_left"] - 1}


def route(state: DraftState) -> Literal["drafter", "__end__"]:
    return "__end__" if "draft" in state else "drafter"


@dataclass(frozen=True)
class Drafted:
    draft: Draft | None
    stop: Stop | None
    problem: str | None  # why the last proposal was refused
    used: Usage


def draft_policy(text: str, context: Context, source: str = "text") -> Drafted:
    model = model_name(context.model)
    if not is_hosted(model):
        raise SetupError("the embedded model cannot write a policy; name another with --model openai:NAME")
    if not text.strip() or len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{source}: a policy to draft needs 1 to {MAX_CHARACTERS:,} characters, not {len(text.strip()):,}"
        )
    budget = case_budget({"model": model, "budget": LIMITS | context.budget.model_dump(exclude_unset=True)})
    builder = (
        StateGraph(DraftState).add_node(drafter).add_edge(START, "drafter").add_conditional_edges("drafter", route)
    )
    out = guard(builder.compile(name="draft"), budget, observers=[Recorder()]).invoke(
        {"text": text, "model": model, "attempts_left": context.attempts}
    )
    return Drafted(out.get("draft"), stop_of(out), out.get("problem"), usage_of(out))
