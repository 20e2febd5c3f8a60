"""`brakes eval`: score a model, or two, on labelled cases."""

import json
import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from brakes.cli.reading import reading_options
from brakes.cli.running import running_options
from brakes.errors import InputError
from brakes.wording import counted, excerpt, printable, show_cost

if TYPE_CHECKING:
    from brakes.files import Reading, Row
    from brakes.schemas.context import Context
    from brakes.schemas.decision import Outcome
    from brakes.schemas.policy import Policy
    from brakes.scoring.score import Score

LISTED = 20


@click.command("eval")
@click.argument("policy_path", metavar="POLICY", type=click.Path(path_type=Path))
@click.argument("paths", metavar="LABELLED...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--label", default="expected", show_default=True, help="The column or field with the right outcome.")
@click.option("--compare", metavar="NAME", help="A second model to run on the same cases.")
@click.option("--batch-usd", metavar="DOLLARS", help="One cap for all the cases, for each model.")
@click.option("--fresh", is_flag=True, help="Run cases again that an earlier command finished.")
@click.option("--langsmith", "dataset", metavar="DATASET", help="Report ids, outcomes and scores to LangSmith.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each model.")
@running_options
@reading_options
def command(
    policy_path: Path,
    paths: tuple[Path, ...],
    label: str,
    compare: str | None,
    batch_usd: str | None,
    fresh: bool,
    dataset: str | None,
    as_json: bool,
    context: "Context",
    reading: "Reading",
) -> None:
    """Measure accuracy, wrong verdicts and cost on labelled cases."""
    from brakes.batch import review_cases
    from brakes.files import BadRow
    from brakes.models.names import model_name
    from brakes.schemas.policy_file import load_policy
    from brakes.scoring.score import Score

    policy = load_policy(policy_path)
    models = [model_name(context.model), *([model_name(compare)] if compare else [])]
    labelled = list(_labelled(paths, policy, reading, label, context.as_of))
    if not labelled:
        raise InputError(f"{paths[0]}: holds no cases")
    if dataset:
        from brakes.scoring.experiment import langsmith_client, upload

        client = langsmith_client()

    scores = []
    for model in models:
        rows, results = [row for row, _ in labelled], []
        decisions = review_cases(policy, rows, context.model_copy(update={"model": model}), usd=batch_usd, fresh=fresh)
        with click.progressbar(decisions, len(rows), model, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
            for decision, (_, expected) in zip(bar, labelled, strict=True):
                if isinstance(decision, BadRow):
                    raise InputError(str(decision))
                results.append((expected, decision))
        scores.append(score := Score(model, results))
        click.echo(json.dumps(score.summary()) if as_json else printable("\n".join(_describe(score))) + "\n")
    if compare and not as_json:
        click.echo(printable("\n".join(_compare(*scores))))
    for score in scores if dataset else ():
        click.echo(f"Reported to LangSmith as {upload(client, str(dataset), policy, score)!r}.", err=True)


def _labelled(
    paths: tuple[Path, ...], policy: "Policy", reading: "Reading", label: str, as_of: date | None
) -> Iterator[tuple["Row", "Outcome"]]:
    """A bad row ends the command before any spend, since a score on part of a set misleads."""
    from brakes.files import BadRow, Notice, read_cases
    from brakes.scoring.score import label_of

    for item in read_cases(paths, policy, reading, as_of=as_of):
        if isinstance(item, BadRow):
            raise InputError(str(item))
        if isinstance(item, Notice):
            click.echo(printable(str(item)), err=True)
        else:
            yield item, label_of(item.case, label, item.place)


def _describe(score: "Score") -> Iterator[str]:
    from brakes.scoring.score import OUTCOMES

    summary, wrong = score.summary(), score.wrong_verdicts
    yield f"{score.model} on {counted(summary['cases'], 'case')}"
    yield f"  right           {summary['accuracy']:6.1%}  ({score.right:,})"
    yield f"  wrong verdicts  {summary['wrong_verdict_rate']:6.1%}  ({len(wrong):,})"
    calls, tokens = counted(summary["calls"], "model call"), counted(summary["tokens"], "token")
    yield f"  used            {calls}, {tokens}, {show_cost(score.usd)}"
    yield "\n  " + "label \\ outcome".ljust(16) + "".join(f"{outcome:>13}" for outcome in OUTCOMES)
    for label, counts in summary["confusion"].items():
        if any(counts.values()):
            yield f"  {label:16}" + "".join(f"{count:13,}" for count in counts.values())
    lines = [f"{excerpt(each.id)}: {each.outcome}, labelled {label} (run {each.run_id})" for label, each in wrong]
    yield from _listed("\n  Wrong verdicts:", lines)


def _compare(first: "Score", second: "Score") -> Iterator[str]:
    pairs = [
        (label, a, b)
        for (label, a), (_, b) in zip(first.results, second.results, strict=True)
        if a.outcome != b.outcome
    ]
    firsts, seconds = sum(a.outcome == label for label, a, _ in pairs), sum(b.outcome == label for label, _, b in pairs)
    tally = f"{first.model} is right on {firsts}, {second.model} on {seconds}"
    yield f"They differ on {counted(len(pairs), 'case')}: {tally}."
    lines = [f"{excerpt(a.id)}: {a.outcome} against {b.outcome}, labelled {label}" for label, a, b in pairs]
    yield from _listed("  Differences:", lines)


def _listed(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield heading
        yield from (f"    {line}" for line in lines[:LISTED])
    if len(lines) > LISTED:
        yield f"    and {len(lines) - LISTED:,} more"
