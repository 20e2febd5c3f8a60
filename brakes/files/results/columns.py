"""The columns of a table of results. Those of the first release keep their places, so new ones go at the end."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

import orjson

from brakes.files.items import BadRow
from brakes.schemas.case import Case
from brakes.schemas.decision import Decision, Evidence, Known, Missing, Quote
from brakes.schemas.fact import NUMERIC
from brakes.schemas.names import is_item
from brakes.schemas.policy import Policy
from brakes.wording import show_value

_BEFORE = ("id", "outcome")
_AFTER = ("questions", "evidence", "stop", "notes", "error", "cost_usd", "run_id", "why_asked")
_ABOUT = ("policy_outcome", "override_by", "override_reason", "override_date", "as_of", "policy", "policy_version")
_MET = {True: "met", False: "not met", None: "unknown"}
_MOST_INPUT_COLUMNS = 10_000  # A sheet has room for 16,384 in all.


class Columns:
    """The input's own columns come last, so the header is whole only once every row has been made."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        criteria = (f"{name} (criterion)" if name in _BEFORE + _AFTER else name for name in policy.criteria)
        self.header = [*_BEFORE, *criteria, *_AFTER]
        self.figures = {self.header.index("cost_usd")}  # the columns that hold a number
        for name in ("reasons", "would_need"):
            self._add(name, "result")
        for name, kind in policy.value_types.items():
            self._add(name, "value", kind in NUMERIC)
        for name in _ABOUT:
            self._add(name, "result")
        for name, fact in policy.facts.items():
            self._add(name, "fact", fact.type in (*NUMERIC, "list"))
            self._add(f"{name} source", "fact")
            if fact.of:
                self._add(f"{name} items", "fact")
        self._inputs: dict[str, int | None] = {}

    def _add(self, name: str, kind: str, is_figure: bool = False) -> int:
        while name in self.header:
            name = f"{name} ({kind})"
        if is_figure:
            self.figures.add(len(self.header))
        self.header.append(name)
        return len(self.header) - 1

    def cells(self, result: Decision | BadRow, case: Case | None) -> list[str]:
        """It may be shorter than the header."""
        if isinstance(result, BadRow):
            cells = [
                result.id or "",
                "error",
                *[""] * (len(self._policy.criteria) + _AFTER.index("error")),
                str(result),
            ]
        else:
            cells = [*_outcome(result, self._policy), *_about(result), *_facts(result, self._policy)]
        for name, cell in _input(case) if case else ():
            if name not in self._inputs and len(self._inputs) < _MOST_INPUT_COLUMNS:
                self._inputs[name] = None if self._policy.fact_named(name) else self._add(name, "input")
            if at := self._inputs.get(name):
                cells += [""] * (at + 1 - len(cells))
                cells[at] = orjson.dumps(cell, default=str).decode() if isinstance(cell, dict | list) else _value(cell)
        return cells


def _input(case: Case) -> Iterable[tuple[str, object]]:
    """A document that came from no file was a column of text."""
    texts = [(each.name, each.text) for each in case.documents if not each.digest]
    return (*case.fields.items(), *texts)


def _outcome(decision: Decision, policy: Policy) -> list[str]:
    met = {criterion.name: criterion.met for criterion in decision.criteria}
    usd, override = decision.used.usd, decision.override
    lapsed = [f"This case was made {override.summary}."] if override and override.doubt else []
    return [
        decision.id,
        decision.outcome,
        *[_MET[met.get(name)] for name in policy.criteria],
        "\n".join([missing.question for missing in decision.missing]),
        "\n".join([f"{each.fact}: {_grounds(each)}" for each in decision.evidence]),
        f"{decision.stop.reason}: {decision.stop.message}" if decision.stop else "",
        "\n".join([*decision.notes, *lapsed]),
        "",
        "unknown" if usd is None else f"{usd:f}",
        decision.run_id,
        "\n".join([_why_asked(each) for each in decision.missing if each.why]),
        "\n".join(decision.reasons),
        "\n".join(decision.would_need),
        *[_value(decision.values.get(name)) for name in policy.value_types],
    ]


def _about(decision: Decision) -> list[str]:
    made = decision.override if decision.is_overridden else None
    override = [decision.policy_outcome, made.by, made.reason, str(made.at.astimezone().date())] if made else [""] * 4
    return [*override, str(decision.as_of), decision.policy, decision.policy_version]


def _facts(decision: Decision, policy: Policy) -> Iterator[str]:
    known = {each.fact: each for each in decision.facts}
    declared = {each.fact: f"the field said {_value(each.value)}" for each in decision.set_aside}

    def source(fact: Known) -> str:
        if fact.source == "field":
            return "field"
        said = [each.origin for each in decision.answers if each.fact == fact.fact and each.holds]
        read = [each.place for each in decision.evidence if each.fact == fact.fact]
        details = "; ".join(filter(None, [*(said if fact.source == "person" else read), declared.get(fact.fact)]))
        return f"{fact.source}: {details}" if details else fact.source

    for name, fact in policy.facts.items():
        own = known.get(name)
        yield from (_value(own.value), source(own)) if own else ("", declared.get(name, ""))
        if fact.of:
            parts = (each for part, each in known.items() if part.startswith(f"{name}.") and not is_item(part))
            yield "\n".join([f"{each.fact}: {_value(each.value)} ({source(each)})" for each in parts])


def _value(value: object) -> str:
    """A number is plain, so that a spreadsheet can add it up."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else show_value(value) if isinstance(value, bool) else str(value)


def _why_asked(missing: Missing) -> str:
    conflict = f": {_quoted(missing.conflict)}" if missing.conflict else ""
    suggested = f"; suggested {_grounds(missing.suggestion)}" if missing.suggestion else ""
    return f"{missing.fact}: {missing.why}{conflict}{suggested}"


def _grounds(evidence: Evidence) -> str:
    value = evidence.shown if evidence.between or evidence.type == "boolean" else evidence.value
    return f"{value}, {_quoted(evidence.quotes)}" + (f", working: {evidence.working}" if evidence.working else "")


def _quoted(quotes: Iterable[Quote]) -> str:
    return " and ".join(f'"{each.quote}" ({each.place})' for each in quotes)
