"""How a tool call can fail, and what each failure says about its effect."""

import re
from collections.abc import Callable, Iterator

from brakes.errors import BrakesError

# Matched by name, because each HTTP and database client has its own classes with no common base.
_NO_ANSWER = re.compile("Timeout|Connection|Disconnected|BrokenPipe|ReadError|WriteError|RemoteProtocol|IncompleteRead")
_NEVER_SENT = re.compile("ConnectionRefused|ConnectError|ConnectTimeout|PoolTimeout|gaierror")


class NotDone(Exception):
    """Raise this in an effectful tool to say that nothing happened, so the action may be tried again."""


class OutcomeUnknown(BrakesError):
    """An action may or may not have taken effect, so it is not run again.

    Once you know that it did not, call `forget()` to allow another attempt.
    """

    def __init__(self, message: str, forget: Callable[[], object] = lambda: None) -> None:
        super().__init__(message)
        self.forget = forget

    def __reduce__(self) -> tuple[type["OutcomeUnknown"], tuple[object, ...]]:
        return type(self), self.args


def is_transient(error: BaseException) -> bool:
    """Whether the error is a timeout or a connection that failed."""
    return any(_NO_ANSWER.search(name) or _NEVER_SENT.search(name) for name in _class_names(error))


def went_unanswered(error: BaseException) -> bool:
    """Whether a request may have arrived although no answer came back."""
    return is_transient(error) and not any(map(_NEVER_SENT.search, _class_names(error)))


def _class_names(error: BaseException | None) -> Iterator[str]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield from (kind.__name__ for kind in type(error).__mro__)
        error = error.__cause__ or error.__context__
