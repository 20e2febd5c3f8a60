"""What every schema shares: no unknown keys, no mutation, and one-line errors."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from brakes.errors import InputError
from brakes.wording import excerpt, suggest

Place = tuple[str | int, ...]
Schema = TypeVar("Schema", bound=BaseModel)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class PlacedError(ValueError):
    """Raised by a check of a whole model, to point at the part that is wrong."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place = place


def parse(schema: type[Schema], data: object, source: str | Callable[[Place], str]) -> Schema:
    """Validate what a user gave, or raise InputError as `source: path: cause`."""
    if isinstance(data, schema):
        return data
    try:
        return schema.model_validate(data)
    except ValidationError as invalid:
        # A misspelt key is also reported as a missing one, which is the less helpful of the two.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        place = error["loc"] + getattr(error.get("ctx", {}).get("error"), "place", ())
        parts = [source(place) if callable(source) else source, ".".join(map(str, place)), _cause(schema, error)]
        raise InputError(": ".join(filter(None, parts))) from None


def _cause(schema: type[BaseModel], error: ErrorDetails) -> str:
    given = excerpt(repr(error["input"]))
    match error["type"]:
        case "extra_forbidden":
            return "unknown key" + suggest(str(error["loc"][-1]), _keys_at(schema, error["loc"][:-1]))
        case "missing":
            return "is required"
        case "value_error":
            return str(error["ctx"]["error"])
        case "literal_error":
            expected = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return f"{given} is not allowed" + suggest(str(error["input"]), expected)
        case "date_from_datetime_parsing":
            return f"should be a date such as 2026-01-31, not {given}"
        case "tuple_type":
            return f"should be a list, such as [a, b], not {given}"
        case "model_type" | "dict_type":
            return f"should be a mapping of keys to values, not {given}"
    return f"{error['msg'].removeprefix('Input ')}, not {given}"


def _keys_at(annotation: Any, place: Place) -> list[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        names = [str(part) for part in place if part in fields]
        if not names:
            return list(fields)
        return _keys_at(fields[names[0]].annotation, place[place.index(names[0]) + 1 :])
    return [key for inner in get_args(annotation) for key in _keys_at(inner, place)]
