"""A policy, a letter, and scripted replies for the two agents."""

import json

POLICY = {
    "name": "personal-loan",
    "facts": {
        "age": {"type": "integer", "question": "How old is the applicant?"},
        "annual_income": {"type": "money", "question": "What is the applicant's current annual income?"},
        "missed_payment": {"type": "boolean", "question": "Has the applicant missed a payment?"},
    },
    "criteria": {"adult": "age >= 21", "earns_enough": "annual_income >= 40000", "good_standing": "not missed_payment"},
}
LETTER = "I am 34 years old. I earn $48k a year. My brother earns $90,000. I have never missed a payment."
MODEL = "openai:gpt-6-luna"


def finding(fact, value, quote, document="letter", confidence=0.95):
    return {"fact": fact, "document": document, "quote": quote, "value": value, "confidence": confidence}


AGE = finding("age", 34, "I am 34 years old.")
INCOME = finding("annual_income", 48000, "I earn $48k a year.")
BROTHERS_INCOME = finding("annual_income", 90000, "My brother earns $90,000.")
NO_MISSED_PAYMENT = finding("missed_payment", False, "I have never missed a payment.")


def found(*findings, escalate=None):
    return {"escalate": escalate, "findings": list(findings)}


def approve(claim):
    return {"claim": claim, "verdict": "approved", "rule": None, "reason": "", "contradiction": None}


def reject(claim, rule="V2", reason="It is about someone else."):
    return approve(claim) | {"verdict": "rejected", "rule": rule, "reason": reason}


def reviewed(*reviews, escalate=None):
    return {"escalate": escalate, "reviews": list(reviews)}


def task_of(request):
    return json.loads(request.body["messages"][-1]["content"])


def honest(request):
    """Finds what LETTER says about whatever is asked, and approves every claim."""
    task = task_of(request)
    if "claims" in task:
        return reviewed(*(approve(claim["id"]) for claim in task["claims"]))
    asked = {question["fact"] for question in task["questions"]}
    document = task["passages"][0]["document"]
    return found(*(each | {"document": document} for each in (AGE, INCOME, NO_MISSED_PAYMENT) if each["fact"] in asked))


def case(fields=None, text=LETTER, **documents):
    documents = ({"letter": text} if text else {}) | documents
    listed = [{"name": name, "text": content} for name, content in documents.items()]
    return {"id": "a1", "fields": fields or {}, "documents": listed}


def review(case, policy=POLICY, **context):
    from brakes.graph import graph

    return graph.invoke({"policy": policy, "case": case}, context={"model": MODEL} | context)["decision"]
