"""Strict, versioned hand-offs between agents."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.json_schema import SkipJsonSchema

from brakes.errors import BrakesError

ViolationKind = Literal["truncated", "refused", "empty", "not_json", "schema_drift", "version_mismatch"]

_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>\s*", re.DOTALL)
_NAME = re.compile(r"\d{1,4}|[A-Za-z_]{1,40}\d{0,2}")
_FENCE = re.compile(r"\A(`{3,})(?:json)?(?P<inside>.*)\1\Z", re.DOTALL | re.IGNORECASE)


class Strict(BaseModel):
    """A part of a contract. Nothing is coerced, so "0.9" is not a number, and an unknown key is drift."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Contract(Strict):
    """What one agent hands to the next. Raise the default of `version` whenever the shape changes."""

    version: SkipJsonSchema[int] = 1


C = TypeVar("C", bound=Contract)


@dataclass(frozen=True)
class Reply:
    """What a model answered, before any parsing."""

    text: str
    finish_reason: str | None = "stop"
    refusal: str | None = None
    model: str | None = None


class ContractViolation(BrakesError):
    """An agent's reply does not meet its contract. The message quotes none of the reply's values."""

    def __init__(self, agent: str, kind: ViolationKind, field: str | None = None, detail: str = "") -> None:
        super().__init__(agent, kind, field, detail)
        self.agent, self.kind, self.field, self.detail = agent, kind, field, detail

    def __str__(self) -> str:
        kind = self.kind.replace("_", " ").replace("json", "JSON")
        place = f" at {self.field}" if self.field else ""
        return f"{self.agent} broke its contract: {kind}{place}" + (f" ({self.detail})" if self.detail else "")


def parse_reply(contract: type[C], reply: Reply, *, agent: str) -> C:
    """The reply as its contract, or ContractViolation. Wrapping is removed, but broken JSON is never mended."""
    if reply.refusal or reply.finish_reason == "content_filter":
        raise ContractViolation(agent, "refused")
    if reply.finish_reason == "length":
        raise ContractViolation(agent, "truncated", detail="the reply reached its output limit")
    if not (text := unwrapped(reply.text)):
        raise ContractViolation(agent, "empty")
    _check_json_and_version(contract, text, agent)
    try:
        return contract.model_validate_json(text)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        kind: ViolationKind = "not_json" if error["type"] == "json_invalid" else "schema_drift"
        # A key that the model made up can hold anything, and violations are logged.
        field = ".".join(str(part) if _NAME.fullmatch(str(part)) else "?" for part in error["loc"])
        raise ContractViolation(agent, kind, field or None, error["msg"]) from None


def unwrapped(text: str) -> str:
    """A reply less any thinking before it and any code fence around it."""
    # Both patterns are anchored outside the object, so a fence or tag inside a string is left alone.
    text = _THINKING.sub("", text).strip()
    return fenced["inside"].strip() if (fenced := _FENCE.match(text)) else text


def _check_json_and_version(contract: type[Contract], text: str, agent: str) -> None:
    def refuse_repeated_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(unique := dict(pairs)) < len(pairs):
            raise ContractViolation(agent, "schema_drift", detail="a key is given twice")
        return unique

    try:
        data = json.loads(text, object_pairs_hook=refuse_repeated_keys)
    except (ValueError, RecursionError) as error:
        raise ContractViolation(agent, "not_json", detail=getattr(error, "msg", "too large to read")) from None
    expected = contract.model_fields["version"].default
    if isinstance(data, dict) and data.get("version", expected) != expected:
        raise ContractViolation(agent, "version_mismatch", "version", f"this code reads version {expected}")


@cache
def response_format(contract: type[Contract]) -> dict[str, Any]:
    """The contract as an OpenAI strict `response_format`. It leaves out the version, which code stamps."""
    contract.model_rebuild()  # Threads take turns at this, but race if model_json_schema is left to do it.
    schema = _for_model(contract.model_json_schema())
    return {"type": "json_schema", "json_schema": {"name": contract.__name__, "strict": True, "schema": schema}}


def _for_model(schema: dict[str, Any]) -> dict[str, Any]:
    """Strict mode wants every property required and no defaults. Titles only cost tokens."""
    kept = {key: value for key, value in schema.items() if key not in ("title", "default")}
    for key in kept.keys() & {"properties", "$defs"}:
        kept[key] = {name: _for_model(inner) for name, inner in kept[key].items()}
    for key in kept.keys() & {"anyOf", "prefixItems"}:
        kept[key] = [_for_model(inner) for inner in kept[key]]
    if "items" in kept:
        kept["items"] = _for_model(kept["items"])
    if "properties" in kept:
        kept["required"] = list(kept["properties"])
    return kept
