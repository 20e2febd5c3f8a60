"""Ask the person at the terminal for the facts that a case lacks."""

from collections.abc import Callable

import click

from brakes.cli.display import explain
from brakes.cli.keyboard import read_line
from brakes.schemas.decision import Decision, Missing
from brakes.schemas.fact import Fact, Value
from brakes.schemas.policy import Policy
from brakes.schemas.values import Conventions, parse_value
from brakes.wording import printable

# Enter skips, and "y" would be a trap where the suggestion is "no". No value starts with this key.
CONFIRM = "="


def ask_in_terminal(
    policy: Policy, decision: Decision, answer: Callable[[dict[str, Value]], Decision], conventions: Conventions
) -> Decision:
    """One question at a time, since each answer can make the others needless. An empty answer skips one."""
    skipped: set[str] = set()
    while decision.outcome == "needs_input":
        missing = next((each for each in decision.missing if each.fact not in skipped), None)
        if missing is None:
            break
        value = _prompt(decision.id, missing, policy.fact(missing.fact), conventions)
        if value is None:
            skipped.add(missing.fact)
        else:
            decision = answer({missing.fact: value})
    return decision


def _prompt(case_id: str, missing: Missing, fact: Fact, conventions: Conventions) -> Value | None:
    if missing.reason != "not_stated":
        click.echo("\n".join(f"  {line}" for line in explain(missing)), err=True)
    form = (
        ", ".join(fact.choices)
        or ("how many" if fact.of else None)
        or {"boolean": "yes or no", "date": "YYYY-MM-DD"}.get(fact.type)
        or fact.unit
        or fact.type
    )
    suggestion = missing.suggestion
    keys = f"{CONFIRM} confirms {suggestion.shown}, Enter skips" if suggestion else "Enter skips"
    while True:
        prompt = printable(f"{case_id}: {missing.question} ({form}; {keys})")
        typed = read_line(prompt, ends_at=CONFIRM if suggestion else None).strip()
        if suggestion and typed == CONFIRM:
            return suggestion.value
        try:
            return parse_value(fact, typed, conventions)
        except ValueError as error:
            if suggestion and typed.casefold() in ("y", "yes"):
                return suggestion.value
            click.echo(printable(f"  {error}"), err=True)
