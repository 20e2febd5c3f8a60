"""Results as Markdown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Target(NamedTuple):
    figure: str
    target: str
    measured: str
    met: bool


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
