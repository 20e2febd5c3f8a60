"""One case: its page, its documents and letter, and what a person can do to it."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, abort, g, redirect, render_template, request, send_file, session, url_for
from flask.typing import ResponseReturnValue

from brakes.batch.records.answering import ChangedError, Telling, typed_telling
from brakes.batch.records.history import last_told, own_case, records_like
from brakes.desk import facts, letters, names, papers, uploads
from brakes.desk.web import asking
from brakes.errors import BrakesError, InputError
from brakes.files.items import BadRow
from brakes.schemas.case import Document
from brakes.schemas.values import AS_STORED, Conventions
from brakes.storage.queue import Listed, cases
from brakes.storage.scans import Original
from brakes.traces.reviews import Review, load_review
from brakes.traces.run import load_run
from brakes.wording import capital

pages = Blueprint("cases", __name__, url_prefix=f"/cases/<int(max={asking.LARGEST}):number>")

MAX_REASON = 2_000
_OPEN = ("needs_input", "escalated")
_CHANGED = "This case changed while you had it open, so nothing of yours was saved. Here it is as it stands now."


def _find(number: int) -> tuple[Listed, Review]:
    listed = g.office.latest(number) or abort(404)
    return listed, load_review(listed.run_id)


@pages.get("")
def show(number: int, error: str | None = None) -> str:
    listed, review = _find(number)
    decision, policy = review.decision, review.policy
    return render_template(
        "case.html",
        listed=listed,
        review=review,
        decision=decision,
        error=error,
        view=asking.view(),
        questions=list(facts.questions(review)),
        lines=list(facts.lines(review)),
        values=names.worked_out(decision, policy).values(),
        why_stopped=names.why_stopped(decision),
        cells={column: cell for column, cell in review.case.fields.items() if not policy.fact_named(column)},
        papers=list(papers.papers(review, request.args.get("whole"))),
        history=facts.history(review),
        last_told=last_told(records_like(own_case(review), policy), policy),
    )


@pages.get("/next")
def following(number: int) -> ResponseReturnValue:
    """After the last, the first that was skipped."""
    which = asking.selection()
    later = [*cases(which, 1, after=number), *cases(which, 1)]
    if found := next((each for each in later if each.number != number), None):
        return redirect(url_for(".show", number=found.number, **asking.view()))
    return redirect(url_for("rooms.queue", **asking.view()))


@pages.post("")
def act(number: int) -> ResponseReturnValue:
    with g.office.turn(number):
        listed, review = _find(number)
        try:
            if request.form.get("seen") != listed.run_id:
                raise ChangedError
            _do(request.form.get("do", ""), review)
        except ChangedError:
            return show(number, _CHANGED), 409
        except BrakesError as error:
            return show(number, f"Not saved. {capital(str(error).removeprefix('answers: '))}"), 422
        now, _ = _find(number)
    session["done"] = number, now.run_id, request.form["do"]
    if listed.outcome in _OPEN and now.outcome not in _OPEN and request.form["do"] in ("answer", "override"):
        return following(number)
    return redirect(url_for(".show", number=number, **asking.view()))


def _do(action: str, review: Review) -> None:
    form, office = request.form, g.office
    if len(reason := form.get("reason", "").strip()) > MAX_REASON:
        raise InputError(f"a reason may have {MAX_REASON:,} characters")
    signed: dict[str, Any] = {"by": g.person.name, "reason": reason or None}
    match action:
        case "answer":
            given = office.reading.conventions
            typed = Conventions(given.date_order or review.context.date_order, given.decimal_mark)
            value, conventions = (form["choice"], AS_STORED) if "choice" in form else (form["value"], typed)
            if not value.strip():
                raise InputError("type an answer first")
            office.tell(review, typed_telling(review, Telling(**signed), {form["fact"]: value}, (), conventions))
        case "add":
            with TemporaryDirectory(dir=uploads.folder_of(office)) as folder:
                paths = uploads.save_files(Path(folder), asking.files())
                telling = typed_telling(review, Telling(**signed), {}, paths, AS_STORED, copies=True)
            office.tell(review, telling)
        case "withdraw":
            office.tell(review, Telling(withdrawn=[form["fact"]], **signed))
        case "override":
            verdict: Any = form["outcome"] or abort(400)
            office.tell(review, Telling(override=verdict, **signed))
        case "undo":
            office.tell(review, Telling(undo=True, **signed))
        case "review":
            order = office.context.date_order or review.context.date_order
            for entries in office.review([own_case(review)], review.decision.run_id, date_order=order):
                if entries and isinstance(entries[0].result, BadRow):
                    raise InputError(entries[0].result.cause)
        case _:
            abort(400)


@pages.get("/letter")
def letter(number: int) -> str:
    listed, review = _find(number)
    found = letters.letter_for(review, letters.templates_of(g.office.name), g.person.name)
    return render_template(
        "letters.html", letters=[(number, review.decision.id, found)], one=listed, more=None, view=asking.view()
    )


@pages.get("/run")
def run(number: int) -> Response:
    """The engineer's page, which has its styles inside it and no script."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"
    return Response(load_run(_find(number)[0].run_id).to_html(), headers={"Content-Security-Policy": policy})


def _original(number: int, digest: str) -> tuple[Document, Original]:
    _, review = _find(number)
    document = next((each for each in review.case.documents if each.digest == digest), None) or abort(404)
    return document, papers.original_of(review, document) or abort(404)


@pages.get("/files/<digest>")
def file(number: int, digest: str) -> Response:
    """Only ever saved, never shown, since it may be a page with scripts."""
    document, original = _original(number, digest)
    content, name = io.BytesIO(original.content), papers.file_name(document)
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=name)


@pages.get("/files/<digest>/<int(min=1):page>")
def page(number: int, digest: str, page: int) -> Response:
    _, original = _original(number, digest)
    if page > len(original.angles):
        abort(404)
    try:
        return Response(papers.draw(original, page), mimetype="image/jpeg")
    except (OSError, InputError):  # A picture that nothing needed was never opened, and may be no picture at all.
        abort(404)
