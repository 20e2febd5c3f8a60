"""CPU time and memory to read a 15-column table in each format, and to write its results.

python benchmarks/files.py [ROWS]
"""

import csv
import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path

from brakes import Decision, Policy
from brakes.files import Row, open_results, read_cases

FORMATS = (".csv", ".jsonl", ".xlsx")
STATUSES = ["employed", "self-employed", "retired"]
FACTS = {"age": "integer", "hours": "integer", "income": "money", "debt": "money", "late": "boolean", "start": "date"}
HEADER = ["id", *FACTS, "status", *(f"other {number}" for number in range(7))]
POLICY = Policy.model_validate(
    {
        "name": "loan",
        "facts": {name: {"type": kind, "question": f"{name}?"} for name, kind in FACTS.items()}
        | {"status": {"type": "choice", "choices": STATUSES, "question": "status?"}},
        "criteria": {"adult": "age >= 21", "earns": "income >= 40000", "on_time": "not late"},
    }
)


def rows(count: int) -> Iterator[list[object]]:
    draw = random.Random(0)
    for _ in range(count):
        start = date(2000, 1, 1) + timedelta(draw.randrange(9000))
        numbers = [draw.randrange(18, 90), draw.randrange(60), draw.randrange(10**7) / 100, draw.randrange(10**5)]
        words = [draw.choice(["yes", "no"]), str(start), draw.choice(STATUSES)]
        yield [f"A{draw.getrandbits(60)}", *numbers, *words, *draw.choices(STATUSES, k=7)]


def save(path: Path, count: int) -> None:
    if path.suffix == ".xlsx":
        from xlsxwriter import Workbook

        with Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([HEADER, *rows(count)]):
                sheet.write_row(number, 0, row)
        return
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerow(HEADER)
            csv.writer(file).writerows(rows(count))
        else:
            file.writelines(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in rows(count))


def measure(path: Path, count: int) -> str:
    started = time.process_time()
    assert sum(isinstance(item, Row) for item in read_cases([path], POLICY)) == count
    reading = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    decision = Decision.model_validate(
        {"id": "A1", "outcome": "eligible", "run_id": "0" * 32, "policy": "loan", "policy_version": POLICY.version}
        | {"as_of": date.today(), "criteria": [{"name": name, "when": name, "met": True} for name in POLICY.criteria]}
        | {"facts": [{"fact": name, "type": "integer", "value": 1, "source": "field"} for name in POLICY.facts]}
    )
    started = time.process_time()
    with open_results(path.with_stem("out"), POLICY, [path]) as write:
        for _ in range(count):
            write(decision)
    writing = time.process_time() - started
    return (
        f"{path.suffix:7} read {reading / count * 1e6:.0f} µs a row in {peak} MB, write {writing / count * 1e6:.0f} µs"
    )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    # A process for each step, so that each peak is its own.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for suffix in FORMATS:
            pool.submit(save, path := Path(folder, f"cases{suffix}"), count).result()
            print(pool.submit(measure, path, count).result())
