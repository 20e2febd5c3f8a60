"""Loads a run, in a form that can show itself as a page."""

from contextlib import suppress

import orjson
from pydantic import ValidationError

from brakes.schemas.case import Case
from brakes.schemas.decision import Decision
from brakes.storage.trace_tables import RunRow
from brakes.traces.finding import find_run
from brakes.traces.page import render_run
from brakes.traces.recorded import RecordedRun
from brakes.traces.reviews import load_setting
from brakes.traces.story import headline
from brakes.traces.trace import read_trace


class Run(RecordedRun):
    def to_html(self) -> str:
        """A whole page that loads nothing and runs no script."""
        return render_run(self, "page.html")

    def _repr_html_(self) -> str:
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
