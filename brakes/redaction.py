"""Keeps keys out of replies and the store. A mask is as long as its key, so the offsets of evidence still hold."""

import os
import re

import orjson

_SECRET_NAMES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")
# Each pattern starts with a literal, which makes it many times faster than one that starts with \b.
_KEY_SHAPES = (
    re.compile(rb"sk-(?:(?<!\wsk-)|(?<=\\[nrt]sk-))[\w-]{0,100}?[A-Za-z0-9]{20}[\w-]*"),
    re.compile(rb"Bearer [\w.~+/-]{20,}=*"),
)


class Redactor:
    """Masks the keys in this process's environment, and any text that is shaped like a key."""

    def __init__(self) -> None:
        named = {name: os.environ.get(name, "").strip() for name in os.environ if name.endswith(_SECRET_NAMES)}
        keys = sorted((value for name, value in named.items() if _is_key(name, value)), key=len, reverse=True)
        escaped = [orjson.dumps(key)[1:-1] for key in keys]
        self._keys = [*escaped, *(key.replace(b"/", rb"\/") for key in escaped if b"/" in key)]  # JSON allows both.

    def __call__(self, data: bytes) -> bytes:
        for key in self._keys:
            data = data.replace(key, b"*" * len(key))
        for shape in _KEY_SHAPES:
            data = shape.sub(_mask, data)
        return data

    def text(self, text: str) -> str:
        return self(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def _mask(found: re.Match[bytes]) -> bytes:
    return b"*" * len(found[0])


def _is_key(name: str, value: str) -> bool:
    """Masking a placeholder such as "anything", or SORT_KEY=annual_income, would damage what is recorded."""
    if not value.isascii() or value.isdigit():
        return False
    if name.endswith("API_KEY"):
        return len(value) >= (16 if value.isalpha() and value.islower() else 8)
    return len(value) >= 16 and any(map(str.isdigit, value))
