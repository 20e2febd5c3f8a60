"""Finds stored runs."""

import sqlalchemy as sa

from brakes.errors import InputError
from brakes.traces.tables import RunRow, runs, store
from brakes.wording import excerpt, printable

ROW = [runs.c[name] for name in RunRow._fields]


def find_run(name: str) -> RunRow:
    """The run with this id, or whose id alone starts so. `last` is the latest."""
    name, database = printable(name.strip()), store()
    query = sa.select(*ROW)
    if name == "last":
        query = query.order_by(runs.c.number.desc()).limit(1)
    else:
        query = query.where(runs.c.id.between(name, name + "\U0010ffff")).order_by(runs.c.id).limit(2)
    with database.read() as connection:
        found = [RunRow(*row) for row in connection.execute(query)] if name else []
    place = f"run {excerpt(name)!r}"
    if not found:
        raise InputError(
            f"{place}: not in {database.name}; it was never recorded there, or was pruned. See `brakes runs`"
        )
    if len(found) > 1 and found[0].id != name:
        raise InputError(
            f"{place}: several runs start so, such as {found[0].id} and {found[1].id}; give more of the id"
        )
    return found[0]
