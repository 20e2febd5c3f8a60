"""What each format's reader gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

from brakes.schemas.case import Placed


class Part(NamedTuple):
    """A file inside another, which becomes a document of its own."""

    name: str
    content: bytes
    charset: str | None = None


@dataclass
class Content:
    """The makings of a `Document`, and the files inside it."""

    text: str = ""
    layout: list[Placed] = field(default_factory=list)
    doubtful: list[tuple[int, int]] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)


class Word(NamedTuple):
    """A word on an upright page, measured from the top left. Its height is that of its line, whatever its letters."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    doubtful: bool = False

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


@dataclass
class Page:
    width: float
    height: float
    words: list[Word] = field(default_factory=list)
    # Text that is in no row, such as a line up the margin. Each is read by itself, after the rows.
    asides: list[Word] = field(default_factory=list)
    # What is wrong, as words to follow "page 2".
    fault: str | None = None
