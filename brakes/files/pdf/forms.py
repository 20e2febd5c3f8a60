"""What lies on top of a PDF page: form fields as a viewer shows them, comments, strike-outs and attached files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pypdf.generic import DictionaryObject, NullObject, StreamObject, create_string_object

from brakes.files.html.markup import html_content
from brakes.files.layout.cells import rows_of
from brakes.files.layout.content import Box, InnerFile, Word, around, overlap
from brakes.files.layout.marks import BOX_SPELLINGS, TICKED, UNTICKED
from brakes.files.pdf.glyphs import Frame

_HIDDEN = 1 << 1 | 1 << 5
_PASSWORD, _RADIO, _PUSH_BUTTON = 1 << 13, 1 << 15, 1 << 16
_DEEPEST_FIELD = 32
_LINE_HEIGHT = 12
# The names that form editors give by themselves, which say nothing.
_AUTOMATIC_NAME = re.compile(
    r"(?:topmost|sub|form|page|table|row|group|text|field|check|combo|list|box|radio|button|option|drop|down|fill"
    r"|undefined|untitled|[a-z]{1,2}(?=\d)|[\W\d_])*+",
    re.IGNORECASE,
)
_DRAWINGS = ("/Stamp", "/Ink", "/Watermark")
_READ_AS_DATA = ("/Widget", "/Text", "/Popup", "/Highlight", "/StrikeOut", "/Squiggly", "/FileAttachment", "/FreeText")
_SHAPES = ("/Ink", "/Circle", "/Polygon", "/PolyLine", "/Stamp")
_MEDIA = ("/Sound", "/Movie", "/Screen", "/RichMedia", "/3D")


@dataclass
class Overlay:
    fields: list[Any] = field(default_factory=list)
    typed: list[Word] = field(default_factory=list)
    comments: list[Word] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)
    # By index: those whose looks are for OCR to read, and those whose looks must not be read again.
    drawings: dict[int, Box] = field(default_factory=dict)
    undrawn: list[int] = field(default_factory=list)
    has_shapes: bool = False
    parts: list[InnerFile] = field(default_factory=list)
    fault: str | None = None


def overlay_of(page: Any, frame: Frame) -> Overlay:
    overlay = Overlay()
    for index, note in enumerate(each.get_object() for each in _get(page, "/Annots", ())):
        if not isinstance(note, DictionaryObject) or _get(note, "/F", 0) & _HIDDEN:
            continue
        kind, box, said = _get(note, "/Subtype"), _box(note, frame), _said(note)
        overlay.has_shapes |= kind in _SHAPES
        if kind in _DRAWINGS or (kind == "/FreeText" and not said) or (kind == "/Widget" and _has_only_looks(note)):
            overlay.drawings[index] = box
        elif kind in _READ_AS_DATA:
            overlay.undrawn.append(index)
        if kind == "/Widget":
            if min(box[2], frame.size[0]) > max(box[0], 0) and min(box[3], frame.size[1]) > max(box[1], 0):
                overlay.fields.append(note)
        elif kind == "/FreeText" and said:
            overlay.typed.append(_line_in(box, said))
        elif said and kind not in ("/Link", "/Popup"):
            overlay.comments.append(Word(said, *box))
        if kind in ("/StrikeOut", "/Redact"):
            points = [float(each) for each in _get(note, "/QuadPoints", ())]
            corners = [(x, y, x, y) for x, y in zip(points[::2], points[1::2], strict=False)]
            overlay.strikes += [frame.box(around(corners[at : at + 4])) for at in range(0, len(corners), 4)] or [box]
        elif kind == "/FileAttachment" and (stored := _get(_get(note, "/FS"), "/EF")):
            name = _get(note["/FS"], "/UF") or _get(note["/FS"], "/F", "attachment")
            overlay.parts.append(InnerFile(str(name), (_get(stored, "/UF") or stored["/F"]).get_data()))
        elif kind in (*_MEDIA, "/FileAttachment"):
            overlay.fault = "could not be read in full, for a recording or a linked file"
    return overlay


def _get(holder: Any, key: str, default: Any = None) -> Any:
    """pypdf's own `get` leaves references unresolved."""
    value = holder[key] if isinstance(holder, dict) and key in holder else None
    return default if value is None or isinstance(value, NullObject) else value


def _box(note: Any, frame: Frame) -> Box:
    left, bottom, right, top = (float(each.get_object()) for each in note["/Rect"]) if "/Rect" in note else (0,) * 4
    return frame.box((left, bottom, right, top))


def _string(value: Any) -> str:
    if isinstance(value, StreamObject):
        value = create_string_object(value.get_data())
    return " ".join((value.decode(errors="replace") if isinstance(value, bytes) else str(value)).split())


def _said(note: Any) -> str:
    if (plain := _string(_get(note, "/Contents", ""))) or "/RC" not in note:
        return plain
    return _string(html_content(_string(note["/RC"])).text)


def _has_only_looks(widget: Any) -> bool:
    """Some programs draw an answer, or paste a picture, into a field and store no value."""
    looks, lineage = _get(_get(widget, "/AP"), "/N"), list(_lineage(widget))
    if not isinstance(looks, StreamObject) or any(_get(each, "/V") for each in lineage):
        return False
    is_button = any(_get(each, "/FT") == "/Btn" for each in lineage)
    return bool(re.search(rb"\sDo\b" if is_button else rb"[^(<\s][)>]\s*]?\s*T[jJ]|\sDo\b", looks.get_data()))


def _line_in(box: Box, text: str) -> Word:
    left, top, right, bottom = box
    height = max(min(bottom - top, _LINE_HEIGHT), 1)
    top = top + 2 if bottom - top > 2.5 * height else (top + bottom - height) / 2
    return Word(text, left + 2, top, max(min(right, left + 2 + len(text) * height / 2), left + 3), top + height)


def with_fields(printed: list[Word], overlay: Overlay, frame: Frame) -> list[Word]:
    """The page's words, with each answer in its place."""
    words = [*printed, *overlay.typed]
    cells = [cell for row in rows_of(printed) for cell in row] if overlay.fields else []
    empty = {word for word in printed if word.text.translate(BOX_SPELLINGS) == UNTICKED} if overlay.fields else set()
    for widget in overlay.fields:
        lineage = list(_lineage(widget))
        settings = {key: each[key] for each in reversed(lineage) for key in ("/FT", "/Ff", "/V", "/Opt") if key in each}
        box, label = _box(widget, frame), _label(lineage)
        line = _line_in(box, "")
        beside = [cell for cell in cells if cell[0].top < line.bottom - 2 and line.top + 2 < cell[0].bottom]
        if _get(settings, "/Ff", 0) & (_PASSWORD | _PUSH_BUTTON) or _get(settings, "/FT") == "/Sig":
            continue
        if _get(settings, "/FT") == "/Btn":
            if (text := _button(widget, settings, label, is_labelled=bool(beside))) is None:
                overlay.fault = "could not be read in full, for a ticked box with no label"
            elif text:
                # The page often has an empty box printed under the field.
                words = [word for word in words if not (word in empty and overlap(word.box, box) > 0.5)]
                words.append(Word(text, box[0], line.top, box[2], line.bottom))
        elif value := _value(settings):
            left = max((cell for cell in beside if cell[0].left < box[0]), key=lambda cell: cell[0].left, default=[])
            asked = [word for word in left if word.left < box[0] and word.text.strip("_.")]
            answer = _line_in(box, value)
            if label and _key(label) == _key(" ".join(word.text for word in asked)):
                taken, label = set(left), " ".join(word.text for word in asked).rstrip(": ")
                words = [word for word in words if word not in taken or word.left >= box[2]]
                answer = answer._replace(left=left[0].left)
            elif asked and set(_key(label)) <= set(_key(" ".join(word.text for word in asked))):
                label = ""
            words.append(answer._replace(text=f"{label}: {value}" if label else value))
    return words


def _lineage(widget: Any) -> Iterator[Any]:
    for _ in range(_DEEPEST_FIELD):
        yield widget
        if not (widget := _get(widget, "/Parent")):
            return


def _key(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", label.casefold())


def _label(lineage: list[Any]) -> str:
    """The field's description or else its name, after the names of its owners, as in `Spouse Income`."""
    names = [name for each in reversed(lineage) if "/T" in each for name in _string(each["/T"]).split(".")]
    *owners, own = [_spaced(name) for name in names] or [""]
    own = next((_string(each["/TU"]) for each in lineage[:2] if _get(each, "/TU")), own).rstrip(": ")
    return " ".join(filter(None, [*(owner for owner in owners if not set(_key(owner)) <= set(_key(own))), own]))


def _spaced(name: str) -> str:
    if _AUTOMATIC_NAME.fullmatch(name):
        return ""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.sub(r"\[\d+]$", "", name))


def _value(settings: dict[str, Any]) -> str:
    """A list stores a code for each entry, and shows words."""
    options = (each.get_object() for each in _get(settings, "/Opt", ()))
    shown = {
        _string(pair[0].get_object()): _string(pair[-1].get_object()) for pair in options if isinstance(pair, list)
    }
    value = _get(settings, "/V", "")
    codes = [_string(each.get_object()) for each in value] if isinstance(value, list) else [_string(value)]
    return ", ".join(shown.get(code, code) for code in codes)


def _button(widget: Any, settings: dict[str, Any], label: str, *, is_labelled: bool) -> str | None:
    """None for one that is chosen, where nothing says what it stands for."""
    value, looks = _get(settings, "/V", "/Off"), _get(_get(widget, "/AP"), "/N")
    is_its_own = not looks or isinstance(looks, StreamObject) or f"/{str(value).lstrip('/')}" in looks
    state = str(_get(widget, "/AS", value if is_its_own else "/Off")).lstrip("/")
    is_on = state not in ("Off", "")
    if is_labelled:
        return TICKED if is_on else UNTICKED
    if not _get(settings, "/Ff", 0) & _RADIO:
        return f"{TICKED if is_on else UNTICKED} {label}" if label else None if is_on else UNTICKED
    if not is_on:
        return ""
    options = _get(settings, "/Opt", ())
    if state.isdecimal() and int(state) < len(options):
        state = _string(options[int(state)].get_object())
    elif state.isdecimal():
        return None
    return f"{label}: {state}" if label else state
