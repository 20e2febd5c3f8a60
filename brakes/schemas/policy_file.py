"""Read a policy from YAML, keeping each key's line for error messages."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import normalize

import yaml

from brakes.errors import InputError
from brakes.schemas.base import Place, Schema, parse
from brakes.schemas.language.syntax import comma_slip
from brakes.schemas.policy import Policy

MAX_BYTES = 1_000_000
MAX_VALUES = 50_000
MAX_NESTING = 10

# What a policy picks up when it is copied from a chat, a web page or a word processor.
_FENCE = re.compile(r"^```\w* *(?=\r?$)", re.MULTILINE)
_NO_BREAK_SPACE = re.compile("[\u00a0\u202f]")
_CURLY_QUOTED = re.compile("“([^“”]*)”|‘([^‘’]*)’")


def load_policy(path: str | os.PathLike[str]) -> Policy:
    """Read and check a policy file. A fault is an InputError that names its line."""
    return load_yaml(Policy, path)


def load_yaml(schema: type[Schema], path: str | os.PathLike[str]) -> Schema:
    return load_placed(schema, path)[0]


def editor_schema() -> dict[str, Any]:
    """The JSON Schema of a policy file."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Policy.model_json_schema()}


def load_placed(schema: type[Schema], path: str | os.PathLike[str]) -> tuple[Schema, Callable[[Place], str]]:
    """The file's content, and a function that gives the line of any place in it."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: a policy file may have {MAX_BYTES:,} bytes")
    reader = _Reader(str(path))
    return parse(schema, reader.plain(_compose(content, str(path))), reader.where), reader.where


def _compose(content: bytes, source: str) -> yaml.Node:
    try:
        # YAML's own reader decodes the bytes, and marks their end with a NUL.
        text = yaml.reader.Reader(content).buffer.removeprefix("\ufeff").removesuffix("\0")
        text = normalize("NFC", _NO_BREAK_SPACE.sub(" ", _FENCE.sub("", text)))
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = str(error.problem)
        hint = (
            "indent with spaces" if "\\t" in problem else "check the indentation, and quote text that holds : or ? or ["
        )
        raise InputError(f"{source}:{line}: not valid YAML ({problem}); {hint}") from None
    except yaml.YAMLError:
        raise InputError(f"{source}: not plain UTF-8 text; save it as that") from None
    except RecursionError:
        raise InputError(f"{source}: a policy may nest {MAX_NESTING} levels deep") from None
    if root is None:
        raise InputError(f"{source}: the file is empty; `brakes init DIR` writes an example")
    if isinstance(root, yaml.ScalarNode):
        raise InputError(f"{source}: is prose, not a policy in YAML; `brakes draft` proposes one from it")
    return root


@dataclass
class _Reader:
    """Keeps every scalar as text, since YAML would read the choice `no` as false and `0.10` as a float."""

    source: str
    lines: dict[Place, int] = field(default_factory=dict)

    def where(self, place: Place) -> str:
        while place not in self.lines:
            place = place[:-1]
        return f"{self.source}:{self.lines[place]}"

    def plain(self, node: yaml.Node, place: Place = ()) -> object:
        self.lines.setdefault(place, node.start_mark.line + 1)
        if len(self.lines) > MAX_VALUES or len(place) > MAX_NESTING:
            raise InputError(f"{self.where(place)}: a policy may have {MAX_VALUES:,} values, {MAX_NESTING} levels deep")
        # The text is looked at because YAML drops a bare `!` without trace, which would turn `! late` into `late`.
        if str(node.start_mark.buffer).startswith("!", node.start_mark.pointer):
            raise InputError(f"{self.where(place)}: YAML reads `!` as a tag; write `not` in place of `!`")
        if isinstance(node, yaml.SequenceNode):
            written = str(node.start_mark.buffer)[node.start_mark.pointer : node.end_mark.pointer]
            if place[:1] in (("constants",), ("values",)) and node.flow_style and (slip := comma_slip(written)):
                raise InputError(f"{self.where(place)}: {slip}")
            return [self.plain(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, place)
        if node.tag.endswith(":null"):
            return None
        return node.value[1:-1] if _CURLY_QUOTED.fullmatch(node.value) else node.value

    def mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, object]:
        mapping = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{self.source}:{line}: a key must be a plain name")
            if key.tag.endswith(":merge"):
                raise InputError(f"{self.source}:{line}: a policy cannot merge with <<; write the keys out")
            if first := self.lines.get(inner := (*place, key.value)):
                raise InputError(
                    f"{self.source}:{line}: duplicate key {key.value!r}, first on line {first}; rename one"
                )
            self.lines[inner] = line
            mapping[key.value] = self.plain(value, inner)
        return mapping
