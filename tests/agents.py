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


def finding(fact, value, words, confidence=0.95, **more):
    """Points at the line that holds `words`, or at the line of that number."""
    figure = {"unit": "", "role": "answer"} if type(value) in (int, float) else {}
    return {"fact": fact, "line": words, "value": value, "confidence": confidence} | figure | more


AGE = finding("age", 34, "I am 34 years old.")
INCOME = finding("annual_income", 48000, "I earn $48k a year.")
BROTHERS_INCOME = finding("annual_income", 90000, "My brother earns $90,000.")
NO_MISSED_PAYMENT = finding("missed_payment", False, "I have never missed a payment.")
NOTHING = {"facts": {fact: [] for fact in POLICY["facts"]}, "escalate": "no"}


def found(*findings, escalate="no"):
    """A researcher that gives those of the findings that it is asked for and whose lines it is sent."""

    def reply(request):
        task = task_of(request)
        slots = {question["fact"]: [] for question in task["questions"]}
        for each in findings:
            if each["fact"] in slots and (line := line_of(task, each["line"])) is not None:
                slots[each["fact"]].append({key: each[key] for key in each if key != "fact"} | {"line": line})
        return {"facts": slots, "escalate": escalate}

    return reply


def approve(claim):
    return {"claim": claim, "reason": "", "verdict": "approved", "against": []}


def reject(claim, rule="V2", reason="It is about someone else.", against=()):
    return {"claim": claim, "reason": reason, "verdict": rule, "against": list(against)}


def reviewed(*reviews, escalate="no"):
    return {
        "reviews": {str(each["claim"]): {key: each[key] for key in each if key != "claim"} for each in reviews},
        "escalate": escalate,
    }


def task_of(request):
    return json.loads(request.body["messages"][-1]["content"])


def lines_of(task):
    return {int(number): line for document in task["documents"] for number, line in document["lines"].items()}


def line_of(task, words):
    if isinstance(words, int):
        return words
    return next((number for number, line in lines_of(task).items() if words in line), None)


def trusting(*findings):
    """Plays both agents: gives these findings, and approves every claim."""

    def reply(request):
        if claims := task_of(request).get("claims"):
            return reviewed(*(approve(claim["id"]) for claim in claims))
        return found(*findings)(request)

    return reply


honest = trusting(AGE, INCOME, NO_MISSED_PAYMENT)


def case(fields=None, text=LETTER, **documents):
    documents = ({"letter": text} if text else {}) | documents
    listed = [{"name": name, "text": content} for name, content in documents.items()]
    return {"id": "a1", "fields": fields or {}, "documents": listed}


def review(case, policy=POLICY, **context):
    from brakes.graph import graph

    return graph.invoke({"policy": policy, "case": case}, context={"model": MODEL} | context)["decision"]


def long_letter(characters, first, last):
    """Between two sentences, many different ones that sound relevant and state nothing."""
    filler = "Clause {} of the guide covers the applicant's current annual income. "
    return f"{first} {''.join(map(filler.format, range(characters // len(filler))))}{last} That is all."
