"""Everything that is known about one run."""

from contextlib import suppress
from dataclasses import dataclass, field

import orjson
from pydantic import ValidationError

from brakes.guard.budget import Budget, Usage
from brakes.guard.stop import Stop
from brakes.schemas.case import Case
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy
from brakes.storage.trace_tables import RunRow
from brakes.traces.encoding import to_json
from brakes.traces.finding import find_run, overview
from brakes.traces.reviews import load_setting
from brakes.traces.story import headline
from brakes.traces.trace import RecordedStep, Trace, read_trace

FORMAT = 1


@dataclass(frozen=True)
class Run:
    """The case, policy and decision are None for a graph of your own, and where they were not recorded."""

    trace: Trace = field(repr=False)
    id: str
    summary: str
    policy: Policy | None = field(repr=False)
    case: Case | None = field(repr=False)
    decision: Decision | None = field(repr=False)

    @property
    def outcome(self) -> str:
        return self.trace.row.outcome

    @property
    def steps(self) -> list[RecordedStep]:
        return self.trace.steps

    @property
    def stop(self) -> Stop | None:
        return self.trace.stop

    @property
    def used(self) -> Usage:
        return self.trace.used

    @property
    def allowed(self) -> Budget | None:
        return self.trace.allowed

    @property
    def caveats(self) -> list[str]:
        trace = self.trace
        return [
            *["Part of this trace could not be written, so some steps are missing."] * trace.lost,
            *["No text was recorded, as BRAKES_TRACES was no-payloads."] * (not (trace.payloads or trace.lost)),
            *(f"Warning. {each.message}" for each in trace.warnings),
        ]

    def to_json(self) -> bytes:
        trace = self.trace
        steps = [vars(step) | {"used": step.used} for step in trace.steps]
        parts = {name: getattr(trace, name) for name in ("stop", "used", "allowed", "error", "input", "output")}
        whole = {"summary": self.summary, "caveats": self.caveats, **parts, "steps": steps}
        return to_json(
            {"version": FORMAT, **overview(trace.row), **whole, "case": self.case, "decision": self.decision}
        )

    def to_html(self) -> str:
        """A whole page that loads nothing and runs no script."""
        from brakes.traces.page import render_run

        return render_run(self, "page.html")

    def _repr_html_(self) -> str:
        from brakes.traces.page import render_run

        return render_run(self, "notebook.html")


def load_run(name: str) -> Run:
    """The run with this id, or unique start of one. `last` is the latest."""
    return read_run(find_run(name))


def read_run(row: RunRow) -> Run:
    trace, policy, context, case = read_trace(row), None, None, None
    with suppress(ValidationError):  # Input that the graph refused is recorded as it was given.
        policy, context = load_setting(row.setting) if row.setting else (None, None)
    with suppress(ValidationError):
        case = Case.model_validate(orjson.loads(row.case_json)) if row.case_json else None
    decision = Decision.model_validate_json(row.decision) if row.decision else None
    if decision:
        trace.stop, trace.used, trace.allowed = decision.stop, decision.used, decision.allowed
        trace.payloads |= not trace.steps
    return Run(trace, row.id, headline(trace, decision, context.attempts if context else None), policy, case, decision)
