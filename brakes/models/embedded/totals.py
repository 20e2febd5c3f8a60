"""One person's figure is never taken for a group's."""

from collections.abc import Sequence

from brakes.models.embedded import veto
from brakes.models.embedded.seeker import Candidate, Seeker
from brakes.rules.evidence import check_findings
from brakes.rules.working import Rejected

_NEAR_ENOUGH = 0.15


def total_of_parts(seeker: Seeker, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Where several people have their own part of what is asked, no part is the answer. Their sum may be."""
    if not veto.asks_of_whole(seeker.question) or seeker.asked.fact.type != "money":
        return []
    own = [
        each
        for each in candidates
        if each.person not in ("", "we") and not each.objection and not veto.asks_of_whole(each.statement.text)
        if "table" not in each.signals and "period unasked" not in each.signals and "money-like" in each.signals
        if each.signals["sentence near"] >= _NEAR_ENOUGH or each.signals["near"] >= _NEAR_ENOUGH
    ]
    nearest = {
        each.person: each for each in sorted(own, key=lambda each: each.signals["near"] + each.signals["near a name"])
    }
    if len(nearest) < 2:
        return []
    for each in own:
        each.objection = "it is only one person's part"
    parts = [each for each in own if each in nearest.values()]
    findings = tuple(
        each.model_copy(update={"role": "add"}) if each.role == "answer" else each
        for part in parts
        for each in part.findings
    )
    lines = {each.statement.line.number: each.statement.line for each in candidates}
    try:
        evidence = check_findings(findings, [lines[each.line] for each in findings], seeker.asked, 0)
    except (Rejected, KeyError):
        return []
    signals = {
        name: sum(each.signals.get(name, 0) for each in parts) / len(parts) for part in parts for name in part.signals
    }
    # Another figure of one of them may be a further part, or no part at all.
    signals |= {"one of a group": 0.0, "worked out": 1.0, "added to later": float(len(own) > len(parts))}
    signals["in doubt"] = float(
        any("in doubt" in each.signals or (each not in parts and "period fits" in each.signals) for each in own)
    )
    answer = f"{evidence.value:,} {seeker.asked.fact.unit or ''}".strip()
    text = " ".join(dict.fromkeys(each.text for each in parts)) + f" (Together that is {answer}.)"
    first = parts[0]
    return [
        Candidate(
            first.statement, findings, evidence.between or evidence.value, text, answer, signals, label=first.label
        )
    ]
