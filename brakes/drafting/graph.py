"""A drafter whose proposals code checks, under the same guard and contracts as a review."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from brakes.drafting.proposal import Draft, DraftTask, Proposal, check_proposal
from brakes.errors import InputError, SetupError
from brakes.graph.limits import case_budget
from brakes.guard import ContractViolation, Stop, Usage, guard, stop_of, usage_of
from brakes.models.base import running_meter
from brakes.models.names import is_hosted, model_name, open_model
from brakes.nodes.support.agent import Agent
from brakes.schemas.context import Context
from brakes.traces import Recorder

MAX_CHARACTERS = 30_000
# A draft is one long reply, so it gets more room than a case.
LIMITS = {"seconds": 180, "tokens": 120_000}
ITEMS = 20

DRAFTER = Agent("drafter", Proposal, package="brakes.drafting")


class DraftState(TypedDict, total=False):
    text: str  # the input: a policy in prose
    draft: Draft  # a proposal that passed the checks
    problem: str | None  # why the last one did not
    status: Literal["drafted", "rejected", "malformed", "refused", "not_a_policy"]
    attempt: int


def drafter(state: DraftState, runtime: Runtime[Context]) -> DraftState:
    model = open_model(model_name(runtime.context.model))
    update: DraftState = {"attempt": state.get("attempt", 0) + 1}
    try:
        proposal = DRAFTER.ask(model, DraftTask(text=state["text"], problem=state.get("problem")), items=ITEMS)
        if proposal.escalate:
            return update | {"status": "not_a_policy", "problem": proposal.escalate}
        return update | {"status": "drafted", "draft": check_proposal(proposal, state["text"]), "problem": None}
    except ContractViolation as violation:
        return update | {"status": "refused" if violation.kind == "refused" else "malformed", "problem": str(violation)}
    except InputError as problem:
        return update | {"status": "rejected", "problem": str(problem)}


def route(state: DraftState, runtime: Runtime[Context]) -> Literal["drafter", "__end__"]:
    match state["status"]:
        case "rejected" | "malformed" if state["attempt"] < runtime.context.attempts:
            return "drafter"
        case "rejected":
            running_meter().halt("attempts", "No draft passed the checks.")
        case "malformed":
            running_meter().halt("contract", "No draft passed the checks.")
        case "refused":
            running_meter().halt("refused", "The model refused to draft this policy.")
        case "not_a_policy":
            running_meter().halt("agent", "The drafter says that the text is not an eligibility policy.")
    return "__end__"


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
    builder = StateGraph(DraftState, context_schema=Context)
    builder.add_node(drafter).add_edge(START, "drafter").add_conditional_edges("drafter", route)
    out = guard(builder.compile(name="draft"), budget, observers=[Recorder()]).invoke({"text": text}, context=context)
    return Drafted(out.get("draft"), stop_of(out), out.get("problem"), usage_of(out))
