"""Outlook mostly keeps an HTML body wrapped in RTF, with what it added marked `htmlrtf` (MS-OXRTFEX)."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

_TOKEN = re.compile(rb"\\'(\w\w)|\\([a-z]+)(-?\d+)? ?|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_FONT = re.compile(rb"\\f(\d+)\b[^;{}]*\\fcharset(\d+)")
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
_CODE_PAGES |= {0: 1252, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_WORDS = {b"par": "\n", b"line": "\n", b"tab": "\t", b"bullet": "•", b"endash": "–", b"emdash": "—"}
_WORDS |= {b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”"}
_SYMBOLS = {b"~": b" ", b"_": b"-", b"-": b""}


@dataclass
class _Group:
    """What holds until the brace that closes it."""

    code_page: int
    is_added: bool = False
    is_skipped: bool = False
    stand_ins: int = 1  # the bytes after a Unicode character that stand for it in older readers


def html_within(rtf: bytes) -> str:
    usual = int(found[1]) if (found := re.search(rb"\\ansicpg(\d+)", rtf)) else 1252
    fonts = {font: _CODE_PAGES.get(int(charset), usual) for font, charset in _FONT.findall(rtf)}
    groups, to_skip = [_Group(usual)], 0
    pieces: list[tuple[str, bytes]] = []  # each with its encoding, as one character may be several tokens
    for escaped, word, number, symbol, brace, plain in _TOKEN.findall(rtf):
        group = groups[-1]
        if brace == b"{":
            groups.append(replace(group))
        elif brace:
            del groups[max(len(groups) - 1, 1) :]
            to_skip = 0
        elif word == b"htmlrtf":
            group.is_added = number != b"0"
        elif word == b"htmltag":
            group.is_skipped, group.code_page = False, usual
        elif symbol == b"*" or word in (b"fonttbl", b"colortbl"):
            group.is_skipped = True
        elif word == b"f":
            group.code_page = fonts.get(number, usual)
        elif word == b"uc":
            group.stand_ins = int(number or 1)
        elif group.is_added or group.is_skipped:
            continue
        elif word:
            text = chr(int(number) % 65536) if word == b"u" else _WORDS.get(word, "")
            pieces += [("utf-16-le", text.encode("utf-16-le", "surrogatepass"))] if text else []
            to_skip = group.stand_ins if word == b"u" else 0
        else:
            raw = bytes.fromhex(escaped.decode()) or plain or _SYMBOLS.get(symbol, symbol)
            pieces += [(f"cp{group.code_page}", raw[to_skip:])] if raw[to_skip:] else []
            to_skip = max(to_skip - len(raw), 0)
    runs = groupby(pieces, lambda piece: piece[0])
    return "".join(b"".join(raw for _, raw in run).decode(encoding) for encoding, run in runs)
