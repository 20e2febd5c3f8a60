"""Keeps keys out of the store."""

import os
import re

import orjson

MASK = b"[redacted]"
_SECRET_NAMES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")
# Local servers take placeholders such as "x" or "ollama", and masking those would mangle ordinary words.
_SHORTEST_KEY = 8
# Each pattern starts with a literal, which makes it many times faster than one that starts with \b.
_KEY_SHAPES = (
    re.compile(rb"sk-(?:(?<!\wsk-)|(?<=\\[nrt]sk-))[\w*-]{20,}"),
    re.compile(rb"Bearer [\w.~+/-]{20,}=*"),
)


class Redactor:
    """Masks the keys in this process's environment, and any text that is shaped like a key."""

    def __init__(self) -> None:
        values = (os.environ.get(name, "").strip() for name in list(os.environ) if name.endswith(_SECRET_NAMES))
        keys = [each for each in values if len(each) >= _SHORTEST_KEY and each.isascii() and not each.isdigit()]
        self._keys = [orjson.dumps(key)[1:-1] for key in sorted(keys, key=len, reverse=True)]

    def __call__(self, data: bytes) -> bytes:
        for key in self._keys:
            data = data.replace(key, MASK)
        for shape in _KEY_SHAPES:
            data = shape.sub(MASK, data)
        return data
