"""The whole pattern in one file: answer a customer from a help page, or hand the question to a person.

python examples/four_nodes.py                # scripted replies stand in for a model, so it needs no key
python examples/four_nodes.py PROVIDER:NAME  # a real model, such as openai:gpt-6-luna
"""

import json
import operator
import re
import sys
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from brakes.guard import (
    Budget,
    Contract,
    ContractViolation,
    Reply,
    Stopped,
    chat_model,
    current_meter,
    fingerprint,
    guard,
    parse_reply,
    stop_of,
)
from brakes.testing import ScriptedModel

HELP_PAGE = """You can return an unused item within 30 days. Sale items can be returned within 14 days.
Delivery within the UK takes 3 working days. Refunds reach your card in 5 working days."""

RESEARCHER = """Copy the one sentence of `page` that answers `question`, then answer from it in a sentence of your own.
If none does, leave both empty. `problem` says what was wrong with your last reply.
Reply with JSON only: {"quote": "...", "answer": "..."}"""

VALIDATOR = """Judge `finding` by these rules and no others.
V1. Its quote is about just what `question` asks. V2. Its answer says nothing that its quote does not.
Reply with JSON only: {"reason": "...", "verdict": "approved" or the first rule that fails, such as "V1"}"""


class Finding(Contract):
    quote: str
    answer: str


class Review(Contract):
    reason: str
    verdict: Literal["approved", "V1", "V2"]


class State(TypedDict, total=False):
    question: str  # the input
    finding: Finding  # what research proposes
    approved: Finding  # what the validator has passed
    status: Literal["found", "not_found", "checked", "approved", "rejected", "malformed", "stopped"]
    problem: str | None  # why the last step went wrong
    hashes: Annotated[list[str], operator.add]  # one for each finding so far
    reply: str  # the output


@dataclass
class Context:
    model: BaseChatModel


def ask(model: BaseChatModel, agent: str, prompt: str, contract: type[Contract], **task: object) -> Contract | State:
    """The agent's report or, if it gave none, the update that says why. An agent sees its task and no history."""
    try:
        message = model.invoke([("system", prompt), ("user", json.dumps(task))])
        return parse_reply(contract, Reply(message.text), agent=agent)
    except ContractViolation as violation:
        return {"status": "malformed", "problem": str(violation)}
    except Stopped as stopped:  # The budget has no room for this call.
        return {"status": "stopped", "problem": str(stopped.stop)}


def research(state: State, runtime: Runtime[Context]) -> State:
    task = {"question": state["question"], "page": HELP_PAGE, "problem": state.get("problem")}
    finding = ask(runtime.context.model, "research", RESEARCHER, Finding, **task)
    if not isinstance(finding, Finding):
        return finding
    status = "found" if finding.quote.strip() else "not_found"
    return {"status": status, "problem": None, "finding": finding, "hashes": [fingerprint(finding)]}


def broken_rule(finding: Finding) -> str | None:
    if finding.quote not in HELP_PAGE:
        return "R1: the quote is not on the page"
    if not set(re.findall(r"\d+", finding.answer)) <= set(re.findall(r"\d+", finding.quote)):
        return "R2: the answer has a figure that the quote lacks"
    return None if finding.answer.strip() else "R3: the answer is empty"


def rules(state: State, runtime: Runtime[Context]) -> State:
    problem = broken_rule(state["finding"])
    return {"status": "rejected", "problem": problem} if problem else {"status": "checked"}


def validator(state: State, runtime: Runtime[Context]) -> State:
    finding = state["finding"].model_dump(exclude={"version"})
    task = {"question": state["question"], "finding": finding, "problem": state["problem"]}
    review = ask(runtime.context.model, "validator", VALIDATOR, Review, **task)
    if not isinstance(review, Review):
        return review
    if review.verdict != "approved":
        return {"status": "rejected", "problem": f"{review.verdict}: {review.reason}"}
    return {"status": "approved", "problem": None, "approved": state["finding"]}


def goal(state: State) -> bool:
    """Done is a fact about the state, and never an agent's word for it."""
    return "approved" in state and broken_rule(state["approved"]) is None


def finisher(state: State, runtime: Runtime[Context]) -> State:
    return {"reply": state["approved"].answer if goal(state) else "A colleague will get back to you."}


# Any status that is not listed leads to the finisher.
ROUTES = {
    "research": {"found": "rules", "malformed": "research"},
    "rules": {"checked": "validator", "rejected": "research"},
    "validator": {"rejected": "research", "malformed": "validator"},
}


def route_after(node: str):
    def route(state: State) -> str:
        if state["status"] == "found" and state["hashes"][-1] in state["hashes"][:-1]:
            current_meter().halt("loop", "Research repeated a finding that was rejected.")
        following = ROUTES[node].get(state["status"])
        return following if following and current_meter().may_step() else "finisher"

    return route


builder = StateGraph(State, context_schema=Context)
builder.add_node(research).add_node(rules).add_node(validator).add_node(finisher)
builder.add_edge(START, "research").add_edge("finisher", END)
for node, routes in ROUTES.items():
    builder.add_conditional_edges(node, route_after(node), [*routes.values(), "finisher"])
budget = Budget(calls=6, tokens=20_000, seconds=120)
graph = guard(builder.compile(), budget, done=goal, finisher="finisher", loops=False)  # It has its own state hash.

SALE = {"quote": "Sale items can be returned within 14 days.", "answer": "You have 14 days."}
UK = {"quote": "Delivery within the UK takes 3 working days.", "answer": "It takes 3 working days."}
SCRIPTS = {
    "How long do I have to return a coat from the sale?": [
        SALE | {"answer": "You have 30 days."},
        SALE,
        {"reason": "It is about sale items.", "verdict": "approved"},
    ],
    "How long does delivery to Norway take?": [UK, {"reason": "Norway is not in the UK.", "verdict": "V1"}, UK],
}


if __name__ == "__main__":
    for question, script in SCRIPTS.items():
        model = chat_model(sys.argv[1]) if sys.argv[1:] else ScriptedModel(script, max_tokens=200)
        print(question)
        steps = graph.stream({"question": question}, context=Context(model), stream_mode=["updates", "values"])
        for mode, chunk in steps:
            for node, update in chunk.items() if mode == "updates" else ():
                print(f"  {node:<10}", *filter(None, map(update.get, ("status", "problem", "reply"))))
        print(" ", stop_of(chunk) or "Finished.")
