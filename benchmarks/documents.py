"""CPU time and memory to read each kind of document, and how well OCR knows which figures it has misread.

python benchmarks/documents.py
"""

import io
import random
import re
import resource
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

LINE = "The tenant has lived at the address for 12 years and has paid $1,250 in rent each month."
ITEMS = ("Basic pay", "Overtime", "Holiday pay", "Income tax", "Pension", "Insurance", "Union dues", "Net pay")
# Dots an inch, blur in dots, and noise in shades of grey.
QUALITIES = {
    "200 dpi": (200, 0.6, 4),
    "150 dpi": (150, 0.8, 6),
    "120 dpi": (120, 0.7, 7),
    "100 dpi": (100, 0.7, 7),
    "72 dpi": (72, 0.7, 9),
}
PAGES = 10


def pdf(pages: list[list[tuple[int, int, str]]], size: int = 11) -> bytes:
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(file := io.BytesIO())
    for page in pages:
        canvas.setFontSize(size)
        for x, row, text in page:
            canvas.drawString(x, 780 - 16 * row, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def payslip(seed: int) -> list[tuple[int, int, str]]:
    draw = random.Random(seed)
    labels = [(60, row, draw.choice(ITEMS)) for row in range(20)]
    return labels + [(x, row, f"{draw.randrange(10**6) / 100:,.2f}") for row in range(20) for x in (280, 420)]


def scan(content: bytes, dots: int, blur: float, noise: int) -> bytes:
    import numpy as np
    import pypdfium2
    from PIL import Image, ImageFilter

    page = pypdfium2.PdfDocument(content)[0].render(dots / 72, grayscale=True).to_pil()
    page = page.rotate(2, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(blur))
    shades = np.asarray(page) * 0.8 + np.random.default_rng(0).normal(20, noise, page.size[::-1])
    Image.fromarray(shades.clip(0, 255).astype("uint8")).save(file := io.BytesIO(), "JPEG", quality=60)
    return file.getvalue()


def save(folder: Path) -> list[Path]:
    import docx

    letter = [(50, row, LINE) for row in range(35)]
    report = docx.Document()
    for _ in range(3500):
        report.add_paragraph(LINE)
    report.save(word := io.BytesIO())
    files = {
        "1 page.pdf": pdf([letter]),
        "100 pages.pdf": pdf([letter] * 100),
        "100 pages.docx": word.getvalue(),
        "100 pages.html": f"<p>{LINE}</p>".encode() * 3500,
        "payslip.jpg": scan(pdf([payslip(0)]), *QUALITIES["200 dpi"]),
        "full page.jpg": scan(pdf([letter]), *QUALITIES["200 dpi"]),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def measure(path: Path) -> str:
    from brakes.files import read_text

    seconds = []
    for _ in range(2):
        started = time.process_time()
        read_text(path)
        seconds.append(time.process_time() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"{path.name:15} first {seconds[0]:.2f} s, then {seconds[1]:.2f} s, in {peak} MB"


def score(quality: str) -> str:
    from brakes.files.scans.pictures import Scanner, picture_content

    counts: Counter[str] = Counter()
    for seed in range(PAGES):
        page = payslip(seed)
        read = picture_content(scan(pdf([page], 9), *QUALITIES[quality]), Scanner())
        for found in re.finditer(r"\S*\d\S*", read.text):
            is_right = any(found[0] == text for *_, text in page)
            is_sure = not read.unread and found.span() not in read.doubtful
            counts[f"{'right' if is_right else 'wrong'} and {'sure' if is_sure else 'doubtful'}"] += 1
    return f"{quality:8} of {40 * PAGES} figures: {dict(sorted(counts.items()))}"


if __name__ == "__main__":
    # A process for each step, so that each peak is its own.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for path in pool.submit(save, Path(folder)).result():
            print(pool.submit(measure, path).result())
        for quality in QUALITIES:
            print(pool.submit(score, quality).result())
