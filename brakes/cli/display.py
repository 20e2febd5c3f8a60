"""A decision as people read it in a terminal."""

from collections.abc import Iterator

import click

from brakes.guard.budget import Budget, Usage
from brakes.schemas.decision import Decision, Quote
from brakes.wording import counted, show_cost, show_line, show_value

_COLOURS = {"eligible": "green", "ineligible": "red", "needs_input": "yellow", "escalated": "magenta"}
_MARKS = {True: click.style("met    ", fg="green"), False: click.style("not met", fg="red"), None: "unknown"}
_SOURCES = {"field": "on record", "person": "answered by a person"}


def describe(decision: Decision) -> str:
    return "\n".join(_lines(decision))


def show_usage(used: Usage) -> str:
    if not used.calls:
        return "no model call"
    cost = show_cost(used.usd) + (" (estimated)" if used.estimated else "")
    return f"{counted(used.calls, 'model call')}, {counted(used.tokens, 'token')}, {cost}, {used.seconds:.1f} s"


def show_limits(used: Usage, allowed: Budget) -> str:
    """Used against allowed."""
    tokens = f"{used.tokens:,}" + ("" if allowed.tokens is None else f" of {allowed.tokens:,}")
    cost = show_cost(used.usd) + ("" if allowed.usd is None else f" of {show_cost(allowed.usd)}")
    return (
        f"{used.steps} of {allowed.steps} steps, {used.calls} of {allowed.calls} model calls, {tokens} tokens, "
        f"{cost}{' (estimated)' if used.estimated else ''}, {used.seconds:.1f} of {allowed.seconds:g} s"
    )


def _quoted(quote: Quote) -> str:
    return f'"{show_line(quote.quote)}" ({show_line(quote.document)})'


def _lines(decision: Decision) -> Iterator[str]:
    outcome = click.style(decision.outcome.replace("_", " ").upper(), fg=_COLOURS[decision.outcome], bold=True)
    yield f"{click.style(show_line(decision.id), bold=True)}: {outcome}"
    if decision.stop:
        yield f"  stopped  {decision.stop.reason}: {show_line(decision.stop.message)}"
    for criterion in decision.criteria:
        yield f"  {_MARKS[criterion.met]}  {criterion.name}: {show_line(criterion.description or criterion.when)}"
    for source, origin in _SOURCES.items():
        if given := [f"{each.fact} = {show_value(each.value)}" for each in decision.facts if each.source == source]:
            yield f"  facts    {', '.join(given)} ({origin})"
    for evidence in decision.evidence:
        yield f"  quote    {evidence.fact} = {show_value(evidence.value)}: {_quoted(evidence)}"
    for missing in decision.missing:
        yield f"  {click.style('ask', fg='yellow')}      {missing.fact}: {show_line(missing.question)}"
        yield from (f"           in conflict: {_quoted(quote)}" for quote in missing.conflict)
    yield from (f"  note     {show_line(note)}" for note in decision.notes)
    used = (
        show_limits(decision.used, decision.allowed)
        if decision.stop and decision.allowed
        else show_usage(decision.used)
    )
    yield click.style(f"  {used}; run {show_line(decision.run_id)}", dim=True)
