"""The review with no framework: three attempts at research and validation, with agents that copy quotes."""

import json
from collections.abc import Callable
from datetime import date
from typing import Any

from openai import OpenAI
from pydantic import ValidationError

from benchmarks.peers.cases import POLICY, Application
from benchmarks.peers.quoting import RESEARCHER, VALIDATOR
from benchmarks.peers.server import MODEL
from brakes.guard import response_format
from brakes.nodes.support.agent import Agent

ATTEMPTS = 3
OUTPUT_TOKENS = 7_000  # as on Brakes' first call, since the model needs room to think
AGENTS = (RESEARCHER, VALIDATOR)

Ask = Callable[[Agent[Any], str], Any]
"""Puts a task to an agent and returns its parsed report. Each library has its own way."""


class Refused(Exception):
    pass


def sdk() -> Ask:
    client = OpenAI()

    def ask(agent: Agent[Any], task: str) -> Any:
        completion = client.chat.completions.create(
            model=MODEL,
            messages=[{"role": "system", "content": agent.instructions}, {"role": "user", "content": task}],
            response_format=response_format(agent.report),
            max_completion_tokens=OUTPUT_TOKENS,
        )
        message = completion.choices[0].message
        if message.refusal:
            raise Refused
        return agent.report.model_validate_json(message.content or "")

    return ask


def task(application: Application, facts: list[str], **more: list[dict[str, Any]]) -> str:
    content = {
        "questions": [{"fact": fact, **POLICY["facts"][fact]} for fact in facts],
        "passages": [{"document": "letter", "text": application.text}],
        "as_of": str(date.today()),
    }
    return json.dumps(content | {name: given for name, given in more.items() if given}, separators=(",", ":"))


def claims_of(report: Any) -> list[dict[str, Any]]:
    return [{"id": number, **each.model_dump(exclude={"confidence"})} for number, each in enumerate(report.findings, 1)]


def verdict(values: dict[str, Any]) -> str:
    if values.keys() < POLICY["facts"].keys():
        return "needs_input"
    meets = values["age"] >= 21 and values["annual_income"] >= 40_000 and not values["missed_payment"]
    return "eligible" if meets else "ineligible"


def review(ask: Ask, application: Application, *, thrifty: bool = False) -> str:
    """A retry gets the latest feedback and no history. A `thrifty` loop keeps approved facts and checks quotes."""
    approved: dict[str, Any] = {}
    rejected: list[dict[str, Any]] = []

    def reject(claim: dict[str, Any], rule: str, reason: str) -> None:
        rejected.append({key: claim[key] for key in ("fact", "value", "quote")} | {"rule": rule, "reason": reason})

    for _ in range(ATTEMPTS):
        approved = approved if thrifty else {}
        wanted = [fact for fact in POLICY["facts"] if fact not in approved]
        try:
            found, claims = claims_of(ask(RESEARCHER, task(application, wanted, rejected=rejected))), {}
            rejected.clear()
            for claim in found:
                if thrifty and claim["quote"] not in application.text:
                    reject(claim, "R2", "the quote is not in the document")
                else:
                    claims[claim["id"]] = claim
            reviews = ask(VALIDATOR, task(application, wanted, claims=[*claims.values()])).reviews if claims else ()
        except ValidationError:
            continue
        except Refused:
            break
        for each in reviews:
            if each.verdict == "approved":
                approved[claims[each.claim]["fact"]] = claims[each.claim]["value"]
            else:
                reject(claims[each.claim], each.rule, each.reason)
        if not rejected:
            return verdict(approved)
    return "escalated"
