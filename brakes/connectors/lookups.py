"""The user's own sources, which research reads and cites like documents."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from brakes.errors import BrakesError, InputError, SetupError
from brakes.guard.meter import Meter
from brakes.guard.stop import Stopped
from brakes.schemas.case import Case, Document
from brakes.schemas.names import list_of
from brakes.schemas.work import Brief
from brakes.wording import suggest


@dataclass(frozen=True)
class Lookup:
    """A read that is safe to repeat. Code calls it with the case, so no document can steer it to another record."""

    name: str
    fetch: Callable[[Case], str | None]  # None when it has nothing on the case
    facts: Sequence[str] = ()  # it runs only while one of these is needed; by default, any fact
    version: str = ""  # change it, and a batch reuses no result that was made before

    @property
    def document_name(self) -> str:
        return f"lookup:{self.name}"

    def helps_with(self, wanted: Collection[str]) -> bool:
        return any(list_of(fact) in self.facts for fact in wanted) if self.facts else bool(wanted)


def look_up(lookups: Sequence[Lookup], brief: Brief, wanted: Collection[str], meter: Meter) -> list[Document]:
    """The new results of the lookups that could answer a wanted fact. One that keeps failing stops the run."""
    results = []
    for lookup in lookups:
        for fact in lookup.facts:
            if fact not in brief.policy.facts:
                raise SetupError(
                    f"lookup {lookup.name}: the policy has no fact {fact!r}" + suggest(fact, brief.policy.facts)
                )
        name = lookup.document_name
        if any(document.name == name for document in brief.case.documents):
            raise InputError(f"case {brief.case.id}: a document is named {name!r}, like a lookup's result; rename it")
        if (
            lookup.helps_with(wanted)
            and all(document.name != name for document in brief.lookups)
            and (text := _fetch(lookup, brief.case, meter))
        ):
            results.append(Document(name=name, text=text))
    return results


def _fetch(lookup: Lookup, case: Case, meter: Meter) -> str | None:
    from brakes.guard import idempotent  # It loads LangChain, which a table that its fields decide does without.

    def fetch() -> str | None:
        return lookup.fetch(case)

    fetch.__name__ = lookup.name
    try:
        return idempotent(fetch, retry_on=(Exception,))()
    except BrakesError:
        raise
    except Exception as error:
        raise Stopped(
            meter.halt("tool", f"The lookup {lookup.name} kept failing with {type(error).__name__}.")
        ) from None
