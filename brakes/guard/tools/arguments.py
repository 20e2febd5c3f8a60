"""Tell the arguments that say what a tool is to do from those that the framework hands it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_type_hints

from langchain_core.tools import BaseTool, InjectedToolArg


def own_arguments(tool: BaseTool, given: Mapping[str, Any]) -> dict[str, Any]:
    body = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or type(tool)._run
    marks = [(name, getattr(hint, "__metadata__", ())) for name, hint in hints_of(body).items()]
    marks += [(name, field.metadata) for name, field in getattr(tool.args_schema, "model_fields", {}).items()]
    injected = {"run_manager", "callbacks", *(name for name, each in marks if any(map(_injects, each)))}
    # By name, since importing LangGraph's prebuilt agents would slow every start.
    return {
        name: value for name, value in given.items() if name not in injected and type(value).__name__ != "ToolRuntime"
    }


def defaults_of(tool: BaseTool) -> dict[str, Any]:
    """Older versions of LangChain leave these out, so that one action could have two spellings."""
    fields = getattr(tool.args_schema, "model_fields", {})
    return {name: field.default for name, field in fields.items() if not (field.is_required() or field.default_factory)}


def hints_of(function: Callable[..., Any]) -> dict[str, Any]:
    try:
        return get_type_hints(function.func if isinstance(function, partial) else function, include_extras=True)
    except (TypeError, NameError):
        return {}


def _injects(mark: object) -> bool:
    return issubclass(mark if isinstance(mark, type) else type(mark), InjectedToolArg)
