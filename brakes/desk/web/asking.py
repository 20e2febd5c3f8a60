"""Reads from a request which cases it means, and which files it brings."""

from collections.abc import Iterator
from typing import IO, Any

from flask import abort, g, request

from brakes.storage.queue import Selection
from brakes.wording import printable

TABS = {"waiting": ("needs_input",), "escalated": ("escalated",), "decided": ("eligible", "ineligible"), "all": ()}
FILTERS = {
    "suggestion": "Has a suggestion to confirm",
    "conflict": "Statements disagree",
    "unreadable": "Could not be read",
    "not_stated": "Not found in what was sent",
    "eligible": "Eligible",
    "ineligible": "Ineligible",
    "overridden": "Overridden",
    "by_person": "A person worked on it",
}
LARGEST = 2**62  # that a database takes as a number


def view() -> dict[str, Any]:
    """The tab, search and filter, which follow a person from page to page."""
    return {name: given for name in ("tab", "q", "only") if (given := request.args.get(name, "").strip()[:200])}


def selection(default_tab: str = "waiting") -> Selection:
    given = view()
    if (tab := given.get("tab", default_tab)) not in TABS:
        abort(404)
    return Selection(g.office.name, TABS[tab], printable(given.get("q", "")), given.get("only", ""))


def after() -> int:
    return max(0, min(request.args.get("after", 0, type=int), LARGEST))


def files() -> Iterator[tuple[str, IO[bytes]]]:
    return ((each.filename, each.stream) for each in request.files.getlist("files") if each.filename)
