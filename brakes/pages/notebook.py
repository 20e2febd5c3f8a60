"""Makes a notebook show a decision as a card. Whatever hands out decisions imports this, so that no schema has to."""

from brakes.pages import render
from brakes.schemas.decision import Decision

__all__ = ["Decision"]


def _as_html(decision: Decision) -> str:
    return render("decision.html", decision=decision)


Decision._repr_html_ = _as_html  # type: ignore[attr-defined]
