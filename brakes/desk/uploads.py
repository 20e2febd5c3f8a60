"""New cases from a browser. Their files wait on disk until all are reviewed, so a restart goes on where it left off."""

import logging
import os
import re
import shutil
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import sqlalchemy as sa
from filelock import FileLock

from brakes.batch.keys import digest
from brakes.desk.office import Office
from brakes.errors import BrakesError, InputError
from brakes.files.cases import read_cases
from brakes.files.folders import CASE_FILE, is_case_file
from brakes.files.heaps import sort_out
from brakes.files.items import BadRow, Item, Notice, Row, encodable
from brakes.files.results.drafts import create_private
from brakes.storage.database import StorageError
from brakes.storage.desk_tables import read, remarks, uploads, uploads_folder, write
from brakes.storage.queue import has_case
from brakes.storage.scans import StoredScans
from brakes.wording import excerpt, printable

log = logging.getLogger("brakes.desk")

MAX_DEPTH = 12
MAX_REMARKS = 5_000  # that are kept of one upload
_PROGRESS = 0.5  # seconds between notes of it


def save_files(folder: Path, files: Iterable[tuple[str, IO[bytes]]]) -> list[Path]:
    """Each under its own name, which may hold folders but can lead nowhere else."""
    paths = []
    for name, content in files:
        parts = re.split(r"[/\\]", encodable(name).lstrip("/"))
        is_odd = re.search(r"[\x00-\x1f]", name) or (os.name == "nt" and ":" in name)
        if is_odd or len(parts) > MAX_DEPTH or not all(part.strip(". ") for part in parts):
            raise InputError(f"{excerpt(printable(name))}: cannot be a file's name; rename it")
        path = folder.joinpath(*parts)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with create_private(path) as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            cause = "two files have this name" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"{excerpt(printable(name))}: {cause}") from None
        paths.append(path)
    if not paths:
        raise InputError("choose at least one file")
    return paths


def folder_of(office: Office) -> Path:
    uploads_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder := uploads_folder() / digest(office.name)).mkdir(exist_ok=True)
    return folder


def accept(office: Office, person: str, files: Iterable[tuple[str, IO[bytes]]], **options: Any) -> str:
    """Store the files for `review_waiting`, and return the upload's id.

    With the option `case_id`, they are all one case's. With `apart`, each document is a case of its own.
    """
    upload = uuid4().hex
    folder, case_id = folder_of(office) / upload, options.get("case_id")
    try:
        if case_id and re.search(r"[/\\]|^\.", case_id):
            raise InputError("a case's id here cannot hold a slash or start with a dot")
        if case_id and has_case(office.name, printable(case_id)):
            raise InputError(f"there is a case {excerpt(case_id)!r} already; open it, and add the documents there")
        paths = save_files(folder, ((f"{case_id}/{name}" if case_id else name, file) for name, file in files))
        if case_id and not any(map(is_case_file, (folder / case_id).iterdir())):
            (folder / case_id / CASE_FILE).write_text("{}")
        row = {"id": upload, "policy": office.name, "person": person, "at": time.time(), "files": len(paths)}
        write(uploads.insert().values(**row, options=options, state="waiting", estimate=0, outcomes={}))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return upload


def recent(policy: str) -> Sequence[sa.Row[Any]]:
    return read(sa.select(uploads).filter_by(policy=policy).order_by(uploads.c.at.desc()).limit(10))


def find(policy: str, upload: str) -> tuple[sa.Row[Any] | None, Sequence[sa.Row[Any]]]:
    """With what was remarked on it."""
    found = read(sa.select(uploads).filter_by(policy=policy, id=upload))
    return next(iter(found), None), read(sa.select(remarks).filter_by(upload=upload).order_by(remarks.c.number))


def review_waiting(office: Office) -> None:
    """Those whose files are on this machine, the oldest first."""
    waiting = sa.select(uploads).filter_by(policy=office.name, state="waiting").order_by(uploads.c.at)
    for upload in read(waiting):
        folder = folder_of(office)
        with FileLock(folder / "lock"):
            if not (folder / upload.id).exists():
                continue
            # Always in one place, since a file's path is part of what says that a row is the one on record.
            shutil.rmtree(work := folder / "reading", ignore_errors=True)
            progress = _Progress(upload.id, work)
            try:
                shutil.copytree(folder / upload.id, work / "files")
                _review(office, upload, work, progress)
                progress.note("done")
            except Exception as error:
                if isinstance(error, StorageError) or not threading.main_thread().is_alive():
                    raise  # It is no fault of the files, so they go on waiting.
                if not isinstance(error, BrakesError):
                    log.exception("An upload could not be reviewed.")
                progress.remark("failure", str(error) if isinstance(error, BrakesError) else "Something went wrong.")
                progress.note("failed")
            for done in (work, folder / upload.id):
                shutil.rmtree(done, ignore_errors=True)


def _review(office: Office, upload: sa.Row[Any], work: Path, progress: "_Progress") -> None:
    paths, documents = sort_out(
        work / "files", work / "documents", office.policy, office.reading, upload.options.get("apart")
    )
    order = upload.options.get("date_order") or office.reading.conventions.date_order
    reading = replace(
        office.reading, documents=documents, conventions=replace(office.reading.conventions, date_order=order)
    )
    looked_up = {fact for lookup in office.setup.lookups for fact in lookup.facts or office.policy.facts}
    scans = StoredScans(copies=True)
    cases = read_cases(paths, office.policy, reading, looked_up=looked_up, as_of=office.context.as_of, scans=scans)
    progress.estimate = cases.estimate
    for entries in office.review(progress.without_notices(cases), upload.id, date_order=order):
        for result in (each.result for each in entries if each.result):
            progress.outcomes["error" if isinstance(result, BadRow) else result.outcome] += 1
            if isinstance(result, BadRow):
                progress.remark("bad row", str(result), result.id)
        if time.monotonic() > progress.due:
            progress.note("waiting")


class _Progress:
    def __init__(self, upload: str, work: Path) -> None:
        self.estimate, self.outcomes, self.due = 0, Counter[str](), 0.0
        self._upload, self._remarks = upload, 0
        self._unsaved: list[dict[str, str | None]] = []
        self._folder = re.compile(rf"{re.escape(str(work))}[/\\](files|documents)([/\\]|\b)")
        write(remarks.delete().filter_by(upload=upload))  # from before a restart

    def without_notices(self, items: Iterable[Item]) -> Iterator[Row | BadRow]:
        for item in items:
            if isinstance(item, Notice):
                self.remark("notice", str(item))
            else:
                yield item

    def remark(self, kind: str, text: str, case_id: str | None = None) -> None:
        self._remarks += 1
        if self._remarks <= MAX_REMARKS or kind == "failure":
            text = printable(excerpt(self._folder.sub("", text).removeprefix(": "), 1_000))
            self._unsaved.append(
                {"upload": self._upload, "case_id": case_id and printable(case_id), "kind": kind, "text": text}
            )

    def note(self, state: str) -> None:
        if self._unsaved:
            write(remarks.insert().values(self._unsaved))
        self._unsaved, self.due = [], time.monotonic() + _PROGRESS
        write(
            uploads.update()
            .filter_by(id=self._upload)
            .values(state=state, estimate=self.estimate, outcomes=dict(self.outcomes))
        )
