"""Join the rows that share a case id into one case, where each row is an item of one of the policy's lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from brakes.errors import InputError
from brakes.files.items import BadRow, Item, ItemRow, Notice, Row, checked_row
from brakes.schemas.case import read_facts
from brakes.schemas.policy import Policy
from brakes.schemas.values import AS_STORED, is_missing
from brakes.wording import counted, excerpt


@dataclass
class _Group:
    rows: list[Row] = field(default_factory=list)
    bad: list[BadRow] = field(default_factory=list)

    @property
    def has_own_row(self) -> bool:
        return any(type(row) is Row for row in self.rows)


def with_lists_joined(items: Iterable[Item], policy: Policy) -> Iterator[Item]:
    """A case's rows may stand anywhere, so all are read before the first case is given out."""
    order: list[Item | _Group] = []
    groups: dict[str, _Group] = {}
    above: Item | None = None
    for item in items:
        if (
            isinstance(item, BadRow)
            and item.id is None
            and isinstance(above, ItemRow)
            and _table(above) == _table(item)
        ):
            cause = f"the row after it has no id, and may be of this case too; correct {item.place}"
            groups[above.id].bad.append(BadRow(above.id, above.place, cause))
        if isinstance(item, Notice) or item.id is None:
            order.append(item)
            continue
        above, group = item, groups.get(item.id)
        if group and type(item) is Row and group.has_own_row:
            order.append(item)  # It is refused later, as a duplicate.
            continue
        if not group:
            order.append(group := groups.setdefault(item.id, _Group()))
        if isinstance(item, BadRow):
            group.bad.append(item)
        else:
            group.rows.append(item)
    _refuse_look_alikes(groups)
    beside_cases = {_table(row) for group in groups.values() if group.has_own_row for row in group.rows}
    if len(groups) > 1 and all(len(group.rows) + len(group.bad) == 1 for group in groups.values()):
        alone = {_table(row) for group in groups.values() for row in group.rows if isinstance(row, ItemRow)}
        hint = "no two rows share an id, so each list has one item; name the case's column with --id-column"
        yield from (Notice(table, hint) for table in sorted(alone))
    for each in order:
        yield _joined(each, policy, beside_cases) if isinstance(each, _Group) else each


def _refuse_look_alikes(groups: dict[str, _Group]) -> None:
    """Rows under `A7` and `a7` may be one household, and a part of a household must get no verdict."""
    alike: dict[str, list[str]] = defaultdict(list)
    for case_id in groups:
        alike[normalize("NFKC", case_id).casefold().lstrip("0").rstrip(".")].append(case_id)
    for ids in alike.values():
        if ids[1:] and not all(groups[each].has_own_row for each in ids):
            cause = (
                f"the ids {' and '.join(repr(excerpt(each)) for each in ids[:2])} may be one case's; spell it one way"
            )
            for row in (row for each in ids for row in groups[each].rows[:1]):
                groups[row.id].bad.append(BadRow(row.id, row.place, cause))


def _table(row: Row | BadRow) -> str:
    return row.place.rpartition(":")[0]


def _joined(group: _Group, policy: Policy, beside_cases: set[str]) -> Row | BadRow:
    if group.bad:
        first, *others = group.bad
        return first._replace(cause=". ".join([first.cause, *map(str, others[:10])]))
    rows = sorted(group.rows, key=lambda row: isinstance(row, ItemRow))
    row = rows[0]
    if not isinstance(rows[-1], ItemRow):
        return row
    if isinstance(row, ItemRow) and _table(row) in beside_cases:
        return BadRow(row.id, row.place, f"no case has the id {excerpt(row.id)!r}; correct it, or add the case's row")
    try:
        dates = {each.case.as_of for each in rows} - {None}
        if len(dates) > 1:
            raise ValueError("its rows give different dates to apply the policy on")
        case = {"fields": _fields(rows, policy), "documents": _documents(rows), "as_of": min(dates, default=None)}  # type: ignore[type-var]
        read_facts(policy, case["fields"], "its rows", AS_STORED)  # type: ignore[arg-type]
    except (ValueError, InputError) as error:
        return BadRow(row.id, row.place, str(error))
    return checked_row(dict(row.case) | case, row.place)


def _fields(rows: list[Row], policy: Policy) -> dict[str, Any]:
    """A fact may stand on any or all of the rows. A spare column that differs between them is about the items."""
    fields: dict[str, Any] = {}
    listing: dict[str, list[ItemRow]] = {}
    varying, own = set(), rows[0].case.fields if type(rows[0]) is Row else {}
    for row in rows:
        for name in row.items if isinstance(row, ItemRow) else ():
            listing.setdefault(name, []).append(row)  # type: ignore[arg-type]
        for name, value in row.case.fields.items():
            if (not policy.fact_named(name) and is_missing(value)) or fields.setdefault(name, value) == value:
                continue
            if policy.fact_named(name):
                raise ValueError(
                    f"{name} is given as {excerpt(str(fields[name]))}, and at {row.place} as {excerpt(str(value))}"
                )
            varying.add(name)
    fields = {name: value for name, value in fields.items() if name in own or name not in varying}
    for name, some in listing.items():
        fields |= _list(name, some, fields.get(name))
    return fields


def _list(name: str, rows: list[ItemRow], given: object) -> dict[str, Any]:
    """`given` is what a column with the list's own name says."""
    items = [item for row in rows if (item := row.items[name])]
    tables = list(dict.fromkeys(_table(row) for row in rows if row.items[name]))
    if tables[1:] or (items and isinstance(given, list)):
        places = " and ".join([*tables, "its own column"][:2])
        raise ValueError(f"{name} is listed in both {places}; keep one, or rename the other's columns")
    if isinstance(given, int) and given < len(items):
        raise ValueError(f"{name} is given as {given}, but has {counted(len(items), 'row')}")
    if not items:
        return {}
    if isinstance(given, int) or len(items) == len(rows):
        return {name: items + [{}] * (given - len(items) if isinstance(given, int) else 0)}
    # A row with no parts may be an item of which nothing is known, so the list's length is left open.
    return {f"{name}.{number}.{part}": value for number, item in enumerate(items, 1) for part, value in item.items()}


def _documents(rows: list[Row]) -> list[object]:
    """The same note on each row is one document."""
    unique = {(each.name, each.text): each for row in rows for each in row.case.documents}.values()
    names = [each.name for each in unique]
    return [
        each.model_copy(update={"name": f"{each.name} {at}"}) if names.count(each.name) > 1 else each
        for at, each in enumerate(unique, 1)
    ]
