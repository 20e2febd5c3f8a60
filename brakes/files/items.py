"""What reading takes and gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from brakes.errors import InputError
from brakes.schemas.base import parse
from brakes.schemas.case import Case
from brakes.schemas.values import UNSTATED, Conventions


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a file cannot say about itself. Each field is the command-line option of the same name."""

    conventions: Conventions = UNSTATED
    columns: tuple[str, ...] = ()
    id_column: str | None = None
    text_columns: tuple[str, ...] = ()
    documents: Path | None = None
    sheets: tuple[str, ...] = ()
    encoding: str = "utf-8"


class Row(NamedTuple):
    """A case and where it was found."""

    case: Case
    place: str

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def notes(self) -> tuple[str, ...]:
        return self.case.unread


class ItemRow(Row):
    """A table's row that holds an item of a list, and so only a piece of its case."""

    items: dict[str, dict[str, object]]  # by list. Empty where the row has none of the parts


class BadRow(NamedTuple):
    """A case that cannot be reviewed as it stands."""

    id: str | None
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class Notice(NamedTuple):
    """Something about the input that is probably not what its author meant."""

    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class Unclear(str):
    """The value of a cell that is wholly or partly struck out, invisible or raised."""

    __slots__ = ()


Item = Row | BadRow | Notice


class Source(NamedTuple):
    """A file or folder that has been checked, and holds about `estimate` cases."""

    estimate: int
    read: Callable[[], Iterator[Item]]
    has_item_rows: bool = False


class ScanStore(Protocol):
    """Keeps what OCR read in a case's pictures from one run to the next, and the files whose pages people look at."""

    def find(self, case_id: str, picture: str) -> bytes | None: ...

    def keep(self, case_id: str, picture: str, content: bytes) -> None: ...

    def keep_original(self, case_id: str, digest: str, file: bytes | Path, angles: Sequence[float | None]) -> None: ...


def checked_row(case: dict[str, Any], place: str) -> Row | BadRow:
    try:
        return Row(parse(Case, case, ""), place)
    except InputError as error:
        return BadRow(encodable(case["id"]), place, str(error))


def encodable(name: object) -> str:
    """File names and PDFs can hold halves of characters, which no output can encode."""
    return str(name).encode(errors="replace").decode()
