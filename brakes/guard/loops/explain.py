"""Put a repetition into words."""

from collections.abc import Iterable, Sequence
from typing import Literal

from brakes.guard.stop import Loop, Stop
from brakes.wording import excerpt

Reason = Literal["loop", "no_progress"]


def explain(reason: Reason, cause: str, *, actors: Sequence[str], steps: Iterable[int], repeated: str) -> Stop:
    """`actors` is one round of the loop. The last of them handed back to the first, so it owns the transition."""
    shape = " -> ".join([*actors, actors[0]])
    loop = Loop(shape=shape, steps=list(steps), repeated=excerpt(repeated, 160), owner=actors[-1])
    opening = "Loop" if reason == "loop" else "No progress"
    return Stop(reason=reason, message=f"{opening} in {excerpt(shape, 160)}: {cause}.", node=loop.owner, loop=loop)


def one_round(route: Sequence[str]) -> list[str]:
    """The shortest run of actors that the route repeats, or else each actor once."""
    actors = list(route)
    for length in range(1, len(actors)):
        if actors[length:] == actors[:-length]:
            return actors[:length]
    return list(dict.fromkeys(actors))
