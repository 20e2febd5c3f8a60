"""Turns whatever a graph holds into bytes."""

import hashlib
from collections import deque
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import PurePath
from typing import Any

import orjson
import zstandard
from pydantic import BaseModel

from brakes.traces.tables import SettingRow

_OPTIONS = orjson.OPT_NON_STR_KEYS
_LARGE = 16_384
_PACKED = b"\0"


def plain(value: object) -> object:
    """An unknown object is only named: its repr could hold a key, and reading an iterator would use it up."""
    if isinstance(value, BaseModel):
        return orjson.Fragment(value.__pydantic_serializer__.to_json(value, fallback=_named, warnings=False))
    if isinstance(value, Decimal | PurePath):
        return str(value)
    if isinstance(value, tuple | set | frozenset | deque):
        return list(value)
    return dict(value) if isinstance(value, Mapping) else _named(value)


def _named(value: object) -> str:
    return f"<{type(value).__name__}>"


def to_json(value: object, default: Callable[[object], object] = plain) -> bytes:
    try:
        return orjson.dumps(value, default, _OPTIONS)
    except orjson.JSONEncodeError:
        return orjson.dumps(_salvage(value))


def _salvage(value: object, depth: int = 8) -> object:
    """Keep all but the parts that JSON cannot hold, such as a cycle, half a surrogate pair or a huge integer."""
    try:
        return orjson.Fragment(orjson.dumps(value, plain, _OPTIONS))
    except orjson.JSONEncodeError:
        if isinstance(value, str):
            return value.encode(errors="replace").decode()
        if depth and isinstance(value, Mapping | BaseModel):
            return {
                str(key).encode(errors="replace").decode(): _salvage(each, depth - 1)
                for key, each in dict(value).items()
            }
        if depth and isinstance(value, list | tuple):
            return [_salvage(each, depth - 1) for each in value]
        return _named(value)


def setting_row(content: bytes) -> SettingRow:
    return SettingRow(hashlib.sha256(content).hexdigest()[:20], content)


class Packer:
    """Passes a run's large payloads through one zstd stream, so that what repeats between them is stored once."""

    def __init__(self) -> None:
        self._stream: Any = None

    def __call__(self, payload: bytes | None) -> bytes | None:
        if payload is None or (len(payload) < _LARGE and not payload.startswith(_PACKED)):
            return payload
        if self._stream is None:
            options = zstandard.ZstdCompressionParameters.from_level(1, window_log=25, enable_ldm=True, ldm_hash_log=16)
            self._stream = zstandard.ZstdCompressor(compression_params=options).compressobj()
        return b"".join(
            (_PACKED, self._stream.compress(payload), self._stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK))
        )


class Unpacker:
    """Reads what one Packer wrote, in the same order."""

    def __init__(self) -> None:
        self._stream: Any = None
        self.broken = False  # Part of the stream was lost, so the rest of it cannot be read.

    def __call__(self, stored: bytes | None) -> bytes | None:
        if stored is None or not stored.startswith(_PACKED):
            return stored
        self._stream = self._stream or zstandard.ZstdDecompressor().decompressobj()
        return None if self.broken else bytes(self._stream.decompress(stored[1:]))
