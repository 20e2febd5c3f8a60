"""Open photos and scans for OCR, within the limits of one case."""

import hashlib
import io
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ConfigDict, TypeAdapter

from brakes.errors import InputError
from brakes.files.items import ScanStore
from brakes.files.layout.content import Content, Page
from brakes.files.layout.reading_order import content_of

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_TYPES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".heic", ".heif", ".webp", ".avif", ".gif", ".bmp")
MAX_PIXELS = 64_000_000
MAX_SCANS = 100
# A letter-size page at 250 dots an inch. More detail reads no better.
READING_PIXELS = 6_000_000
NOT_OPENED = "stayed unopened, as the case's fields decide it"
TOO_MANY = f"could not be read, as a case may have {MAX_SCANS} scanned pages and pictures"
SMALLEST_TEXT = 8
# Pillow would run Ghostscript, for one, on a file that only has a picture's name.
_FORMATS = ("JPEG", "PNG", "TIFF", "HEIF", "WEBP", "AVIF", "GIF", "BMP")
_FAINTEST_INK = 12
_SCAN = TypeAdapter(tuple[Page, int], config=ConfigDict(defer_build=True))


class Scanner:
    """Reads the pictures of one case. One that recurs, as a letterhead does, is read and counted once."""

    def __init__(self, case_id: str = "", store: ScanStore | None = None, *, is_needed: bool = True) -> None:
        self._case_id, self._store = case_id, store
        self._refusal = None if is_needed else NOT_OPENED
        self._seen: dict[str, tuple[Page, int]] = {}

    def refusal(self, pages: int = 1) -> str | None:
        """Why this many more pages will not be read."""
        return self._refusal or (TOO_MANY if len(self._seen) + pages > MAX_SCANS else None)

    def expect(self, pages: int) -> None:
        """Refuses at once, and not after minutes of reading."""
        self._refusal = self.refusal(pages)

    def keep_original(self, digest: str, file: bytes | Path, angles: Sequence[float | None]) -> None:
        if self._store:
            self._store.keep_original(self._case_id, digest, file, angles)

    def scan(self, grey: "Image") -> tuple[Page, int]:
        """The upright page, and how many quarter turns anticlockwise that took."""
        shades = [shade for shade, count in enumerate(grey.histogram()) if count]
        if min(grey.size) < SMALLEST_TEXT or shades[-1] - shades[0] < _FAINTEST_INK:
            return Page(*grey.size), 0
        key = hashlib.sha256(b"%b %d " % (_ocr_version(), grey.width) + grey.tobytes()).hexdigest()
        if key not in self._seen:
            if refusal := self.refusal():
                return Page(*grey.size, fault=refusal), 0
            self._seen[key] = self._read(grey, key)
        return self._seen[key]

    def _read(self, grey: "Image", key: str) -> tuple[Page, int]:
        if self._store and (kept := self._store.find(self._case_id, key)):
            return _SCAN.validate_json(kept)
        from brakes.files.scans.ocr import read_picture

        # Through JSON in any case, so that the first reading and a later one are the same to the last digit.
        content = _SCAN.dump_json(read_picture(grey))
        if self._store:
            self._store.keep(self._case_id, key, content)
        return _SCAN.validate_json(content)


@cache
def _ocr_version() -> bytes:
    """Changes with the code and the models that read a picture."""
    files = Path(__file__).parent.parent
    sources = (path.read_bytes() for folder in ("scans", "layout") for path in sorted((files / folder).glob("*.py")))
    return hashlib.sha256(b"".join([version("rapidocr").encode(), *sources])).digest()


def picture_content(content: bytes, scanner: Scanner, crop: tuple[float, ...] | None = None) -> Content:
    if refusal := scanner.refusal():
        return Content(unread=[f"the picture {refusal}"], angles=[None])
    import pi_heif
    from PIL import Image

    pi_heif.register_heif_opener()
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
            # A phone's JPEG may hold more pictures, for depth and brightness, that no viewer shows.
            count = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
            if refusal := scanner.refusal(count):
                return Content(unread=[f"the picture {refusal}"])
            pages = (scanner.scan(_cropped(grey, crop))[0] for grey in _frames(picture, count))
            return content_of(pages, numbered=count > 1)
    except Image.DecompressionBombError:
        raise _too_large() from None


def picture_frame(content: bytes, number: int, pixels: int) -> "Image":
    """In colour, as a viewer shows it, with at most this many pixels along its longer side."""
    import pi_heif
    from PIL import Image, ImageOps

    pi_heif.register_heif_opener()
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
        picture.seek(number - 1)
        picture.draft("RGB", (pixels, pixels))
        if picture.width * picture.height > MAX_PIXELS:
            raise _too_large()
        is_plain = not (picture.has_transparency_data or picture.mode.startswith("I;16"))
        shown = (picture if is_plain else _grey(picture)).convert("RGB")
        shown = shown.resize((shown.width, round(shown.height * _stretch(picture))))
    shown.thumbnail((pixels, pixels))
    return ImageOps.exif_transpose(shown)


def _stretch(picture: "Image") -> float:
    """A fax has half as many dots down the page as across it."""
    across, down = (float(each) for each in picture.info.get("dpi", (1, 1)))
    return across / down if down and 0.4 < across / down < 2.5 else 1


def _too_large() -> InputError:
    return InputError(f"a picture may have {MAX_PIXELS // 1_000_000} million pixels; save it smaller")


def _frames(picture: "Image", count: int) -> Iterator["Image"]:
    from PIL import Image, ImageOps

    for index in range(count):
        picture.seek(index)
        if (excess := picture.width * picture.height / READING_PIXELS) > 1:
            picture.draft("L", (int(picture.width / excess**0.5), int(picture.height / excess**0.5)))
        if picture.width * picture.height > MAX_PIXELS:
            raise _too_large()
        grey, stretch = _grey(picture), _stretch(picture)
        scale = min((READING_PIXELS / (grey.width * grey.height * stretch)) ** 0.5, 1)
        size = max(round(grey.width * scale), 1), max(round(grey.height * scale * stretch), 1)
        yield ImageOps.exif_transpose(grey.resize(size, Image.Resampling.BILINEAR))


def _cropped(grey: "Image", crop: tuple[float, ...] | None) -> "Image":
    if not crop:
        return grey
    left, top, right, bottom = crop
    return grey.crop((grey.width * left, grey.height * top, grey.width * (1 - right), grey.height * (1 - bottom)))


def _grey(picture: "Image") -> "Image":
    """As it shows on white paper."""
    from PIL import Image

    if picture.mode.startswith("I;16"):
        return picture.convert("I").point(lambda shade: shade / 256).convert("L")
    if not picture.has_transparency_data:
        return picture.convert("L")
    picture = picture if picture.mode in ("RGBA", "LA") else picture.convert("RGBA")
    return Image.composite(picture.convert("L"), Image.new("L", picture.size, 255), picture.getchannel("A"))
