"""The declarations that apply to each element of an HTML page, on a desktop screen."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import tinycss2
from cssselect2 import SelectorError
from cssselect2.parser import parse as parse_selectors
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_SCREEN_WIDTH = 1280
_PSEUDO_ELEMENT = re.compile(r"::?(?:before|after)\s*$", re.IGNORECASE)
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,([^()]*))?\)")

Declared = dict[str, str]
# Whether it is important, its property, and its value.
Declaration = tuple[bool, str, str]


class StyleSheets:
    def __init__(self, page: LexborHTMLParser) -> None:
        sheets = [each.text() for each in page.css("style") if _is_for_screen(each.attrs.sget("media"))]
        rules = [rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet, True, True))]
        self._found: dict[tuple[int, str | None], list[Declaration]] = defaultdict(list)
        for selector, text, declarations in sorted(rules, key=lambda rule: rule[0].specificity):
            # Like a browser, pass over a selector that is not understood.
            with suppress(SelectolaxError):
                for node in page.css(_PSEUDO_ELEMENT.sub("", text) or "*"):
                    self._found[node.mem_id, selector.pseudo_element] += declarations
        self._variables = {name: value for *_, each in rules for _, name, value in each if name.startswith("--")}

    def of(self, node: LexborNode, pseudo_element: str | None = None) -> Declared:
        found = self._found.get((node.mem_id, pseudo_element), [])
        if not pseudo_element and (own := node.attrs.get("style")):
            found = [*found, *_inline(own)]
        return {name: _VARIABLE.sub(self._variable, value) for _, name, value in sorted(found, key=lambda d: d[0])}

    def _variable(self, used: re.Match[str]) -> str:
        return self._variables.get(used[1].lower(), used[2] or used[0])

    def generated(self, node: LexborNode, side: str) -> str:
        """What a style sheet writes `before` or `after` an element."""
        if (node.mem_id, side) not in self._found or (declared := self.of(node, side)).get("display") == "none":
            return ""
        tokens = tinycss2.parse_component_value_list(declared.get("content", ""))
        return "".join(token.value for token in tokens if token.type == "string")


def _rules(rules: list[Any]) -> Iterator[tuple[Any, str, list[Declaration]]]:
    for rule in rules:
        if rule.type == "qualified-rule":
            declarations = _declarations(rule.content)
            texts = "".join("\0" if token == "," else token.serialize() for token in rule.prelude).split("\0")
            with suppress(SelectorError):
                for selector, text in zip(list(parse_selectors(rule.prelude)), texts, strict=True):
                    yield selector, text.strip(), declarations
        elif rule.type == "at-rule" and rule.content:
            keyword = rule.lower_at_keyword
            if keyword == "layer" or (keyword == "media" and _is_for_screen(tinycss2.serialize(rule.prelude))):
                yield from _rules(tinycss2.parse_rule_list(rule.content, True, True))


def _is_for_screen(media: str) -> bool:
    def holds(condition: str) -> bool:
        if width := re.fullmatch(r"\(\s*(min|max)-width\s*:\s*(\d+)px\s*\)", condition):
            return (int(width[2]) <= _SCREEN_WIDTH) == (width[1] == "min")
        return condition.removeprefix("only ") in ("", "all", "screen", "not print")

    return any(all(holds(each.strip()) for each in query.split(" and ")) for query in media.lower().split(","))


@lru_cache(maxsize=256)
def _inline(style: str) -> list[Declaration]:
    return _declarations(style)


def _declarations(block: Any) -> list[Declaration]:
    found = []
    for each in tinycss2.parse_blocks_contents(block, True, True):
        if each.type == "declaration":
            value = tinycss2.serialize(each.value).strip()
            found.append((each.important, each.lower_name, value if re.search("[\"']|url", value) else value.lower()))
    return found
