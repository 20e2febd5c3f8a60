"""`brakes review`: decide cases against a policy."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from brakes.cli import exits
from brakes.cli.answer import ask_and_tell, by_option, warn_if_not_kept
from brakes.cli.reading import reading_options
from brakes.cli.running import running_options, setup_options
from brakes.errors import InputError

if TYPE_CHECKING:
    from brakes.batch.run import Batch
    from brakes.cli.report import Report
    from brakes.files import Cases, Reading
    from brakes.nodes.support.setup import Setup
    from brakes.schemas.context import Context


@click.command("review")
@click.argument("policy_path", metavar="POLICY", type=click.Path(path_type=Path))
@click.argument("paths", metavar="CASES...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Write a .csv, .xlsx or .jsonl file.")
@click.option("--interactive", is_flag=True, help="Ask in the terminal for the facts that a case lacks.")
@by_option
@running_options
@click.option("--batch-usd", metavar="DOLLARS", help="Dollars for the whole batch, over all of its runs.")
@click.option("--batch-tokens", type=int, metavar="N", help="Tokens for the whole batch, over all of its runs.")
@click.option("--concurrency", type=int, metavar="N", help="Cases at once.  [default: up to 64, as the model allows]")
@click.option("--fresh", is_flag=True, help="Read every case again. People's answers stay.")
@click.option("--local", is_flag=True, help="Use no workers, although BRAKES_DATABASE_URL names Postgres.")
@setup_options
@reading_options
def command(
    policy_path: Path,
    paths: tuple[Path, ...],
    as_json: bool,
    out: Path | None,
    interactive: bool,
    by: str | None,
    batch_usd: str | None,
    batch_tokens: int | None,
    concurrency: int | None,
    fresh: bool,
    local: bool,
    context: "Context",
    setup: "Setup",
    reading: "Reading",
) -> None:
    """Decide each case in CASES against POLICY.

    CASES are tables (CSV, TSV, xlsx), JSON, JSON Lines, documents, or folders that each hold one case's documents.
    If a batch is cut short, the same command resumes it.
    """
    click.get_current_context().with_resource(_process_for_a_batch())
    from brakes.batch.run import Batch, OutageError
    from brakes.cli.report import Report
    from brakes.files import open_results, read_cases
    from brakes.schemas.policy_file import load_policy
    from brakes.storage.scans import StoredScans
    from brakes.traces.detail import detail

    policy = load_policy(policy_path)
    looked_up = {fact for lookup in setup.lookups for fact in lookup.facts or policy.facts}
    scans = StoredScans(fresh=fresh) if detail() == "full" else None
    cases = read_cases(paths, policy, reading, looked_up=looked_up, as_of=context.as_of, scans=scans)
    batch = Batch(
        policy,
        context,
        setup,
        concurrency=concurrency,
        usd=batch_usd,
        tokens=batch_tokens,
        name=ascii([os.path.realpath(path) for path in (policy_path, *sorted(paths))]),
        fresh=fresh,
        workers=not local and os.environ.get("BRAKES_DATABASE_URL", "").strip().startswith("postgres"),
    )
    report = Report(batch, cases.estimate, "json" if as_json else None if out else "text", out)
    try:
        with ExitStack() as stack:
            if out:
                inputs = [policy_path, *paths, reading.documents]
                report.save = stack.enter_context(open_results(out, policy, inputs))
            stack.callback(report.close)
            _review(batch, cases, report, reading if interactive else None, by)
    except (KeyboardInterrupt, click.Abort):
        report.summarise("Interrupted.")
        sys.exit(exits.INTERRUPTED)
    except OutageError as error:
        report.summarise(str(error))
        sys.exit(exits.ESCALATED)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise InputError("results: the disk is full; free some space and run the same command again") from None
    report.summarise()
    outcomes = batch.summary.outcomes
    sys.exit(exits.BAD_INPUT if outcomes["error"] else exits.ESCALATED if outcomes["escalated"] else exits.FINISHED)


@contextmanager
def _process_for_a_batch() -> Iterator[None]:
    """Treats SIGTERM as Ctrl-C. Looks for garbage cycles less often, as each row makes many objects and no cycle."""
    thresholds, on_term = gc.get_threshold(), signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        signal.signal(signal.SIGTERM, on_term)


def _review(batch: "Batch", cases: "Cases", report: "Report", asking: "Reading | None", by: str | None) -> None:
    if asking:
        from brakes.batch.records.answering import Telling

        warn_if_not_kept()
    with closing(batch.run(report.without_notices(cases))) as run:
        for entries in run:
            if not asking:
                report.write(entries)
                continue
            for entry in entries:
                report.hide_bar()
                batch.follow_up(
                    entry, lambda graph, review: ask_and_tell(graph, review, Telling(by=by), asking.conventions)
                )
                report.write([entry])
