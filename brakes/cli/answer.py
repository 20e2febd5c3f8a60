"""`brakes answer`: continue a case that needed input."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from brakes.cli import exits
from brakes.cli.reading import convention_options
from brakes.cli.running import running_options
from brakes.errors import InputError

if TYPE_CHECKING:
    from brakes.schemas.context import Context
    from brakes.schemas.values import Conventions


@click.command("answer")
@click.argument("run")
@click.argument("pairs", metavar="[FACT=VALUE]...", nargs=-1)
@click.option("--document", "documents", multiple=True, type=click.Path(path_type=Path), help="Add a new document.")
@click.option("-i", "--interactive", is_flag=True, help="Ask for what is still missing.")
@click.option("--json", "as_json", is_flag=True, help="Print the decision as one JSON object.")
@running_options
@convention_options
def command(
    run: str,
    pairs: tuple[str, ...],
    documents: tuple[Path, ...],
    interactive: bool,
    as_json: bool,
    context: "Context",
    conventions: "Conventions",
) -> None:
    """Continue RUN with answers or new documents.

    RUN is a run id, its first characters, or `last`. Facts that the run verified are kept, and so are its
    model, limits and date unless you give others. The next `brakes review` of the case gives the new decision.
    """
    from brakes.batch.follow_ups import keep_follow_up, keys_of_run
    from brakes.cli.asking import ask_in_terminal
    from brakes.cli.display import describe
    from brakes.files import json_line
    from brakes.files.documents import read_whole
    from brakes.schemas.base import parse
    from brakes.schemas.case import Case, read_answers
    from brakes.traces import load_review

    earlier = load_review(run)
    policy, case = earlier.policy, earlier.case
    # The trace masks any key in a document, which does not make it a new one.
    previous = earlier.decision.model_copy(update={"documents_version": case.documents_version})
    if case.as_of and context.as_of not in (None, case.as_of):
        raise InputError(f"--as-of: the case names its own date, {case.as_of}; change that and review it again")
    answers = read_answers(policy, _split(pairs), conventions)
    if not (answers or documents or interactive or context.as_of or previous.partial):
        wanted = " ".join(f"{each.fact}=..." for each in previous.missing)
        raise InputError(
            f"give an answer, such as {wanted}" if wanted else f"{previous.id} is {previous.outcome} already"
        )
    for path in documents:
        case = parse(Case, read_whole(path, path.name).added_to(case), "--document")

    from brakes.graph import graph

    context = _over(earlier.context, context)
    follow_up: Any = {"policy": policy, "case": case, "previous": previous, "answers": answers}
    decision = graph.invoke(follow_up, context=context)["decision"]
    if interactive:
        decision = ask_in_terminal(graph, policy, case, decision, context, conventions)
    keep_follow_up(keys_of_run(earlier), decision)
    click.echo(json_line(decision).rstrip() if as_json else describe(decision))
    sys.exit(exits.ESCALATED if decision.partial else exits.FINISHED)


def _split(pairs: tuple[str, ...]) -> dict[str, str]:
    answers: dict[str, str] = {}
    for pair in pairs:
        fact, equals, value = pair.partition("=")
        if not equals or not value.strip():
            raise InputError(f"{pair}: write an answer as fact=value, in single quotes if it holds a space or a $")
        if answers.setdefault(fact, value) != value:
            raise InputError(f"{fact}: is answered twice")
    return answers


def _over(earlier: "Context", given: "Context") -> "Context":
    """The earlier run's settings, with those that were typed now in their place."""
    typed = click.get_current_context().params
    changes = {name: getattr(given, name) for name in ("model", "attempts", "date_order") if typed[name] is not None}
    budget = earlier.budget.model_copy(update=given.budget.model_dump(exclude_unset=True))
    return earlier.model_copy(update=changes | {"budget": budget, "as_of": given.as_of, "ask": False})
