"""The one retry loop, for models and tools."""

from collections.abc import Callable

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt, wait_random_exponential

from brakes.guard.meter import pause

LONGEST_BACKOFF = 8


def retrying(attempts: int, first_wait: float, is_transient: Callable[[BaseException], bool]) -> AsyncRetrying:
    """Waits as long as an error's `retry_after` says, or else twice as long each time, but not past the deadline."""
    backoff = wait_random_exponential(first_wait, LONGEST_BACKOFF, min=first_wait / 2)

    def wait(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
        return asked if isinstance(asked, int | float) else backoff(state)

    return AsyncRetrying(
        sleep=pause, stop=stop_after_attempt(attempts), wait=wait, retry=retry_if_exception(is_transient), reraise=True
    )
