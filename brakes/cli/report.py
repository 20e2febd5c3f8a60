"""Shows a batch as it runs: results on stdout, and everything else on stderr."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NoReturn

import click

from brakes.batch.direct import Entry
from brakes.batch.run import Batch
from brakes.cli.display import describe
from brakes.files.items import BadRow, Item, Notice, Row
from brakes.files.results.formats import Write
from brakes.schemas.decision import Decision
from brakes.wording import counted, printable, show_cost

if TYPE_CHECKING:
    from tqdm import tqdm

_OUTCOMES = {"eligible": "eligible", "ineligible": "ineligible", "needs_input": "needs input", "escalated": "escalated"}
_BAR = "{percentage:3.0f}% {bar:20} {n:,}/{total:,} cases{postfix}, {remaining} left"
_BAR_AFTER = 0.5  # seconds
_MOST_REMARKS = 10  # on bad rows and unread text, when the output file holds them all


class Report:
    def __init__(self, batch: Batch, estimate: int, form: Literal["text", "json"] | None, out: Path | None) -> None:
        self.save: Write | None = None
        self._batch, self._summary = batch, batch.summary
        self._estimate, self._form, self._out = estimate, form, out
        self._began = time.monotonic()
        self._bar: tqdm[NoReturn] | None = None
        self._remarks = 0
        self._waiting_for: str | None = None

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def without_notices(self, items: Iterable[Item]) -> Iterator[Row | BadRow]:
        for item in items:
            if isinstance(item, Notice):
                self._say(str(item))
            else:
                yield item

    def write(self, entries: list[Entry]) -> None:
        if entries and self._form:
            self._print(entries)
        for entry in entries:
            if self.save and entry.result:
                self.save(entry.result, entry.case)
            if isinstance(entry.result, BadRow):
                self._remark(str(entry.result))
            elif entry.brief and entry.brief.case.unread and self._form != "text":
                self._remark("\n".join(f"{entry.place}: {note}" for note in entry.brief.case.unread))
        if (waiting_for := self._summary.waiting_for) != self._waiting_for and waiting_for:
            self._say(waiting_for)
        self._waiting_for = waiting_for
        self._show_bar()

    def _print(self, entries: list[Entry]) -> None:
        if is_terminal := sys.stdout.isatty():
            self.hide_bar()
        if self._form == "json":
            click.echo(b"".join([entry.line for entry in entries]), nl=False)
        else:
            decisions = [entry.result for entry in entries if isinstance(entry.result, Decision)]
            click.echo("".join([f"{describe(decision, is_terminal)}\n\n" for decision in decisions]), nl=False)

    def _remark(self, text: str) -> None:
        self._remarks += 1
        if not self._out or self._remarks <= _MOST_REMARKS:
            self._say(text)
        elif self._remarks == _MOST_REMARKS + 1:
            self._say(f"Further bad rows and notes go only to {self._out}.")

    def _say(self, text: str) -> None:
        self.hide_bar()
        click.echo(printable(text), err=True)

    def hide_bar(self) -> None:
        if self._bar is not None:
            self._bar.clear()

    def _show_bar(self) -> None:
        done = self._summary.outcomes.total()
        if self._bar is None:
            if time.monotonic() - self._began < _BAR_AFTER or not sys.stderr.isatty():
                return
            from tqdm import tqdm

            self._bar = tqdm(total=self._estimate, initial=done, bar_format=_BAR, leave=False, dynamic_ncols=True)
        self._bar.n, self._bar.total = done, max(done, self._estimate)
        self._bar.set_postfix_str(self._spending())

    def _spending(self) -> str:
        summary = self._summary
        if not summary.calls:
            return "no model call"
        return f"{counted(summary.calls, 'model call')}, {counted(summary.tokens, 'token')}, {show_cost(summary.usd)}"

    def summarise(self, cut_by: str | None = None) -> None:
        """`cut_by` says why the batch did not reach its last case."""
        self._say("\n".join(self._summary_lines(cut_by)))

    def _summary_lines(self, cut_by: str | None) -> Iterator[str]:
        summary, outcomes = self._summary, self._summary.outcomes
        counts = [f"{outcomes[outcome]:,} {words}" for outcome, words in _OUTCOMES.items() if outcomes[outcome]]
        counts += [counted(outcomes["error"], "bad row")] if outcomes["error"] else []
        cases = f"{counted(outcomes.total(), 'case')} in {time.monotonic() - self._began:,.1f} s"
        yield f"{cases}: {', '.join(counts or ['no result yet'])}; {self._spending()}."
        if summary.reused:
            yield f"Reused {counted(summary.reused, 'result')} of an earlier run at no cost; --fresh reads them again."
        if self._out:
            yield f"{self._out} was not written." if cut_by else f"Wrote {self._out}."
        if cause := cut_by or summary.halt:
            yield str(cause)
        if cut_by or summary.cut_short:
            yield ("" if cut_by else f"{counted(summary.cut_short, 'case')} cut short. ") + self._how_to_go_on()

    def _how_to_go_on(self) -> str:
        halt, options = self._summary.halt, self._batch.options
        if not self._batch.resume.is_possible:
            return "BRAKES_TRACES keeps no results, so another run starts from the beginning."
        changes = ["without --fresh"] if options.fresh else []
        if halt and halt.reason == "ledger":
            caps = {"--batch-usd": options.usd, "--batch-tokens": options.tokens}
            changes += [f"with a higher {flag}" for flag, cap in caps.items() if cap is not None]
        return f"To go on, run the same command {' and '.join(changes) or 'again'}."
