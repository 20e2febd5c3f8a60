"""A forked process inherits its parent's open connections. Two that share one get each other's replies."""

import os
import threading
from typing import Any
from weakref import WeakSet

_own: WeakSet[Any] | None = None  # since the latest fork, the pools that hold only this process's connections
_lock = threading.Lock()


def drop_inherited_connections(client: Any) -> None:
    """They are forgotten and not closed, since closing one could say goodbye on the parent's behalf."""
    if _own is None:
        return
    with _lock:
        for transport in (client._transport, *client._mounts.values()):
            pool: Any = getattr(transport, "_pool", None)
            if hasattr(pool, "_connections") and pool not in _own:
                pool._connections, pool._requests = [], []
                pool._optional_thread_lock = type(pool._optional_thread_lock)()  # A thread of the parent may hold it.
                _own.add(pool)


def _after_fork() -> None:
    global _own, _lock
    _own, _lock = WeakSet(), threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
