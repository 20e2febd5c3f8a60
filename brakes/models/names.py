"""Which model a name stands for."""

import os
import re
from functools import lru_cache

from brakes.errors import SetupError
from brakes.models.base import Model
from brakes.wording import excerpt

DEFAULT_MODEL = "google/flan-t5-large"
STAND_IN = "google/flan-t5-base"  # where a hub or a mirror will not give the default

# A name can arrive over HTTP, so it is never taken as a path or as just any repository on the hub.
_EMBEDDED = re.compile(r"(?:embedded:)?(?:google/)?(flan-t5-(?:small|base|large|xl|xxl))")
_HOSTED = re.compile(r"openai:\S{1,200}")


def model_name(given: str | None) -> str:
    """The full name of the given model, else of BRAKES_MODEL, else of the embedded default."""
    name = (given or os.environ.get("BRAKES_MODEL") or "embedded").strip()
    if name == "embedded":
        return DEFAULT_MODEL
    if embedded := _EMBEDDED.fullmatch(name):
        return f"google/{embedded[1]}"
    if _HOSTED.fullmatch(name):
        return name
    raise SetupError(
        f"unknown model {excerpt(name)!r}; use openai:NAME for OpenAI or a compatible server, "
        "or google/flan-t5-large (also small, base, xl, xxl)"
    )


def is_hosted(name: str) -> bool:
    return name.startswith("openai:")


def open_model(name: str) -> Model:
    """The model for a full name. Each is kept, with its connections or weights, until its settings change."""
    settings = frozenset((key, value) for key in _SETTINGS if is_hosted(name) and (value := os.environ.get(key)))
    return _open(name, settings)


_SETTINGS = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE")


@lru_cache(maxsize=16)
def _open(name: str, settings: frozenset[tuple[str, str]]) -> Model:
    if is_hosted(name):
        from brakes.models.chat import ChatModel

        return ChatModel(name)
    from brakes.models.embedded import EmbeddedModel

    return EmbeddedModel(name, STAND_IN if name == DEFAULT_MODEL else None)
