"""`brakes eval`: score a model, or two, on labelled cases."""

import json
import re
import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from brakes.cli.filters import table
from brakes.cli.reading import reading_options
from brakes.cli.running import running_options
from brakes.errors import InputError
from brakes.wording import counted, excerpt, printable, show_cost, show_value

if TYPE_CHECKING:
    from brakes.files import Reading, Row
    from brakes.schemas.context import Context
    from brakes.schemas.policy import Policy
    from brakes.scoring.labels import Labels
    from brakes.scoring.score import Score

LISTED = 20
_COLUMN_NAMED = re.compile(r"'([^']+)' is not read")


@click.command("eval")
@click.argument("policy_path", metavar="POLICY", type=click.Path(path_type=Path))
@click.argument("paths", metavar="LABELLED...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--label",
    metavar="NAME",
    default="expected",
    show_default=True,
    help="The column with the right outcome. NAME_FACT labels a fact.",
)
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
    """Measure accuracy, wrong verdicts, facts read and cost on labelled cases."""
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
        settings = context.model_copy(update={"model": model})
        decisions = review_cases(policy, rows, settings, usd=batch_usd, fresh=fresh, records=False)
        with click.progressbar(decisions, len(rows), model, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
            for decision, (_, expected) in zip(bar, labelled, strict=True):
                if isinstance(decision, BadRow):
                    raise InputError(str(decision))
                results.append((expected, decision))
        scores.append(score := Score(model, results))
        click.echo(json.dumps(score.summary()) if as_json else printable("\n".join(_describe(score))) + "\n")
    if compare and not as_json and scores[0].results:
        click.echo(printable("\n".join(_compare(*scores))))
    for score in scores if dataset else ():
        click.echo(f"Reported to LangSmith as {upload(client, str(dataset), policy, score)!r}.", err=True)


def _labelled(
    paths: tuple[Path, ...], policy: "Policy", reading: "Reading", label: str, as_of: date | None
) -> Iterator[tuple["Row", "Labels"]]:
    """A bad row ends the command before any spend, since a score on part of a set misleads."""
    from brakes.files import BadRow, Notice, read_cases
    from brakes.scoring.labels import LabelReader

    labels = LabelReader(policy, label, reading.conventions)
    for item in read_cases(paths, policy, reading, as_of=as_of):
        if isinstance(item, BadRow):
            raise InputError(str(item))
        if isinstance(item, Notice):
            # A label looks like a misspelt fact, and renaming it would give the answer away.
            if not ((named := _COLUMN_NAMED.search(item.message)) and labels.is_label(named[1])):
                click.echo(printable(str(item)), err=True)
        else:
            case, expected = labels.split(item.case, item.place)
            yield item._replace(case=case), expected


def _describe(score: "Score") -> Iterator[str]:
    summary = score.summary()
    yield f"{score.model} on {counted(summary['cases'], 'case')}"
    if score.results:
        yield f"  right           {summary['accuracy']:6.1%}  ({score.right:,})"
        yield f"  wrong verdicts  {summary['wrong_verdict_rate']:6.1%}  ({len(score.wrong_verdicts):,})"
    calls, tokens = counted(summary["calls"], "model call"), counted(summary["tokens"], "token")
    yield f"  used            {calls}, {tokens}, {show_cost(score.usd)}"
    if score.results:
        yield from _outcomes(score, summary["confusion"])
    if score.marked:
        yield from _facts(score, summary["facts"])


def _outcomes(score: "Score", confusion: dict[str, dict[str, int]]) -> Iterator[str]:
    yield "\n  " + "label \\ outcome".ljust(16) + "".join(f"{outcome:>13}" for outcome in confusion)
    for label, counts in confusion.items():
        if any(counts.values()):
            yield f"  {label:16}" + "".join(f"{count:13,}" for count in counts.values())
    wrong = score.wrong_verdicts
    lines = [f"{excerpt(each.id)}: {each.outcome}, labelled {label} (run {each.run_id})" for label, each in wrong]
    yield from _listed("\n  Wrong verdicts:", lines)


def _facts(score: "Score", facts: dict[str, Any]) -> Iterator[str]:
    def row(name: str, counts: dict[str, Any]) -> tuple[object, ...]:
        def share(result: str, of: str) -> str:
            return f"{counts[result]:,}" + (f" ({counts[result] / counts[of]:.1%})" if counts[of] else "")

        read = share("found", "stated"), share("suggested", "stated"), counts["missed"], counts["not_needed"]
        return name, counts["labels"], counts["stated"], *read, share("wrong", "labels")

    header = ("fact", "labels", "stated", "found", "rightly suggested", "missed", "not needed", "wrong")
    rows = [*(row(*each) for each in facts["by_fact"].items()), row("all facts", facts)]
    yield ""
    yield from (f"  {click.unstyle(line)}" for line in table(header, rows, numbers=header[1:]))
    lines = [
        f"{excerpt(decision.id)}: {fact} = {read and read.shown}, labelled "
        f"{'not stated' if label is None else show_value(label)} (run {decision.run_id})"
        for fact, label, _, read, decision in score.wrong_facts
    ]
    yield from _listed("\n  Wrong values:", lines)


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
