"""Review cases, and give their results in input order."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from brakes.errors import InputError
from brakes.files.items import BadRow, Row
from brakes.guard.budget import Usage
from brakes.nodes.intake import take_in
from brakes.nodes.outcome import decide, standing
from brakes.schemas.base import parse
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy


def review_cases(
    policy: Policy,
    cases: Iterable[Case | Mapping[str, Any] | Row | BadRow],
    context: Context | Mapping[str, Any] | None = None,
) -> Iterator[Decision | BadRow]:
    """One result for each case, in input order."""
    context = parse(Context, context or {}, "context")
    for number, item in enumerate(cases, 1):
        if isinstance(item, BadRow):
            yield item
            continue
        given = {"policy": policy, "case": item.case if isinstance(item, Row) else item}
        try:
            brief, progress = take_in(given, context, uuid.uuid4().hex)
        except InputError as error:
            yield BadRow(None, f"case {number}", str(error))
            continue
        now = standing(brief, progress)
        if now.evaluation.eligible is not None or not brief.documents:
            yield decide(brief, progress, now, Usage())
        else:
            from brakes.graph import graph

            yield graph.invoke(given, context=context)["decision"]  # type: ignore[arg-type]
