"""Speed, memory and correctness of `brakes review`, measured on whole processes with default settings.

python benchmarks/batch.py table ADULT_CSV    the UCI Adult test file, which has no header
python benchmarks/batch.py records            answering, and reviewing again, on a small and a large store
python benchmarks/batch.py scans              reviewing a folder of scans, and reviewing it again
python benchmarks/batch.py model              against a loopback server that takes 500 ms to reply
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click

COLUMNS = (
    "age,workclass,fnlwgt,education,education_num,marital_status,occupation,relationship,race,sex,"
    "capital_gain,capital_loss,hours_per_week,native_country,income"
)
FACTS = {
    "age": "integer",
    "workclass": "text",
    "education_num": "integer",
    "capital_gain": "money",
    "hours_per_week": "integer",
    "native_country": "text",
}
POLICY = {
    "name": "work-credit",
    "facts": {name: {"type": kind, "question": f"What is the {name}?"} for name, kind in FACTS.items()},
    "criteria": {
        "working_age": "21 <= age < 65",
        "employed": "workclass not in ['Never-worked', 'Without-pay']",
        "works_enough": "hours_per_week >= 30 or education_num >= 13",
        "low_gains": "capital_gain < 5000",
        "resident": "native_country == 'United-States'",
    },
}
EMPTY_GRAPH = """
import sys, time
from typing import TypedDict
from langgraph.graph import END, START, StateGraph

builder = StateGraph(TypedDict("State", {"row": int}))
for before, name in zip([START, *"abc"], "abcd"):
    builder.add_node(name, lambda state: {}).add_edge(before, name)
graph = builder.add_edge("d", END).compile()
began = time.process_time()
for row in range(int(sys.argv[1])):
    graph.invoke({"row": row})
print(time.process_time() - began)
"""
GRAPH_ROWS = 2_000  # Its time per row is constant, so the rest is extrapolated.
ANSWER_MANY = """
import sys, time
from brakes.batch.records.answering import Telling, tell
from brakes.batch.records.finding import find_review
from brakes.graph import graph

began = time.process_time()
for row in range(int(sys.argv[1])):
    tell(graph, find_review(f"p{row}"), Telling(answers={"capital_gain": 0}))
print(f"{(time.process_time() - began) / int(sys.argv[1]) * 1000:.1f} ms")
"""


class Measured(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    stdout: Path

    def __str__(self) -> str:
        return f"{self.cpu:6.2f} s CPU {self.wall:6.2f} s wall {self.megabytes:5.0f} MB"


def python(folder: Path, *arguments: str | Path, **variables: str) -> Measured:
    """Runs a process with a store of its own, unless it is given one."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("BRAKES_", "LANG"))}
    with tempfile.TemporaryDirectory() as home, (folder / "stdout").open("wb") as stdout:
        environment = inherited | {"BRAKES_HOME": home} | variables
        began = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], stdout=stdout, stderr=subprocess.PIPE, env=environment)
        errors = process.stderr.read() if process.stderr else b""
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
    if status:
        raise click.ClickException(errors.decode())
    return Measured(used.ru_utime + used.ru_stime, wall, used.ru_maxrss / 1024, folder / "stdout")


def review(folder: Path, cases: Path, *options: str | Path, **variables: str) -> Measured:
    return python(folder, "-m", "brakes", "review", folder / "policy.yaml", cases, *options, **variables)


def expected(row: dict[str, str]) -> str:
    """The policy again, with none of Brakes' code."""
    workclass, country = row["workclass"], row["native_country"]
    fails = (
        int(row["age"]) not in range(21, 65)
        or workclass in ("Never-worked", "Without-pay")
        or (int(row["hours_per_week"]) < 30 and int(row["education_num"]) < 13)
        or int(row["capital_gain"]) >= 5000
        or country not in ("United-States", "?")
    )
    return "ineligible" if fails else "needs_input" if "?" in (workclass, country) else "eligible"


@click.group()
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))
    (context.obj / "policy.yaml").write_text(json.dumps(POLICY))


@main.command()
@click.argument("adult", type=click.Path(exists=True, path_type=Path))
@click.option("--repeats", default=3, help="The run with the least CPU time counts.")
@click.pass_obj
def table(folder: Path, adult: Path, repeats: int) -> None:
    """Rows that need no model."""
    lines = [line for line in adult.read_text().splitlines(keepends=True) if "," in line]

    def write(rows: list[str]) -> Path:
        (folder / "people.csv").write_text(COLUMNS + "\n" + "".join(rows))
        return folder / "people.csv"

    with review(folder, write(lines), "--json").stdout.open() as results:
        outcomes = [json.loads(line)["outcome"] for line in results]
    rows = csv.DictReader(lines, COLUMNS.split(","), skipinitialspace=True)
    agreed = sum(outcome == expected(row) for outcome, row in zip(outcomes, rows, strict=True))
    print(f"{agreed:,} of {len(lines):,} agree with an independent calculation: {dict(Counter(outcomes))}")

    graph = ("-c", EMPTY_GRAPH, str(GRAPH_ROWS))
    per_row = min(float(python(folder, *graph).stdout.read_text()) for _ in range(repeats)) / GRAPH_ROWS
    print(f"empty four-node graph, without start-up: {per_row * 1000:.2f} ms CPU a row")
    outputs = {"text": (), "--json": ("--json",), "--out csv": ("--out", folder / "out.csv")}
    for copies in (1, 10):
        cases, count = write(lines * copies), len(lines) * copies
        for name, options in outputs.items():
            best = min(review(folder, cases, *options) for _ in range(repeats))
            print(f"{count:9,} rows {name:10}{best}  {per_row * count / best.cpu:4.1f} times as fast")
    print(f"{10:9,} rows {'text':10}{min(review(folder, write(lines[:10])) for _ in range(repeats))}")
    imports = min(python(folder, "-c", "import langgraph.graph, langchain_openai") for _ in range(repeats))
    print(f"{'importing the libraries':25}{imports}")


@main.command()
@click.option("--cases", default=2_560)
@click.option("--concurrency", default=64)
@click.option("--delay", default=0.5)
@click.pass_obj
def model(folder: Path, cases: int, concurrency: int, delay: float) -> None:
    """Cases that take two model calls each."""
    from brakes.testing import BillingServer, Reply, Request

    quote, arrivals = "I am 34 years old.", []
    finding = {"line": 1, "value": 34, "unit": "years", "role": "answer", "confidence": 0.95}

    def reply(request: Request) -> Reply:
        arrivals.append(time.perf_counter())
        claims = json.loads(request.messages[-1]["content"]).get("claims")
        approval = {"reason": "", "verdict": "approved", "against": []}
        report = {"reviews": {claims[0]["id"]: approval}} if claims else {"facts": {"age": [finding]}}
        return Reply(json.dumps(report | {"escalate": "no"}), delay=delay)

    row = f"Private,9,0,40,United-States,{quote}\n"
    (folder / "letters.csv").write_text(",".join([*FACTS][1:]) + ",letter\n" + row * cases)
    fixed = ("--concurrency", str(concurrency))
    for name, options in {"fixed": fixed, "fixed, capped": (*fixed, "--batch-usd", "100"), "default": ()}.items():
        arrivals.clear()
        with BillingServer(reply) as server:
            variables = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "benchmark"}
            run = review(folder, folder / "letters.csv", "-m", "openai:gpt-6-luna", "--json", *options, **variables)
            ideal = server.bill.requests * delay / concurrency
            assert server.bill.requests == 2 * cases == 2 * run.stdout.read_text().count('"outcome":"eligible"')
        busy = arrivals[-1] + delay - arrivals[0]
        print(f"{name:14}{run}  {ideal / run.wall:.0%} of the ideal rate, {ideal / busy:.0%} from the first request")


@main.command()
@click.pass_obj
def records(folder: Path) -> None:
    """Answering, and reviewing again, when one case in fifty has been answered."""
    for size in (100, 100_000):
        people, store = folder / "people.csv", {"BRAKES_HOME": str(folder / f"store {size}")}
        rows = "".join(f"p{row},Person {row},30,Private,13,40,United-States\n" for row in range(size))
        people.write_text("id,name,age,workclass,education_num,hours_per_week,native_country\n" + rows)
        review(folder, people, "--json", **store)
        print(f"{size:,} cases\n  again, none answered {review(folder, people, '--json', **store)}")
        each = python(folder, "-c", ANSWER_MANY, str(size // 50), **store).stdout.read_text().strip()
        print(f"  an answer in a running process: {each} CPU")
        print(f"  brakes answer        {python(folder, '-m', 'brakes', 'answer', 'p99', 'capital_gain=0', **store)}")
        print(f"  again, 2% answered   {review(folder, people, '--json', **store)}")


@main.command()
@click.option("--cases", default=20)
@click.pass_obj
def scans(folder: Path, cases: int) -> None:
    """A scanned payslip for each case, with a model that finds nothing."""
    from documents import QUALITIES, payslip, pdf, scan

    from brakes.testing import BillingServer, Request

    def reply(request: Request) -> dict[str, object]:
        questions = json.loads(request.messages[-1]["content"])["questions"]
        return {"facts": {each["fact"]: [] for each in questions}, "escalate": "no"}

    for number in range(cases):
        (case := folder / "scans" / f"s{number}").mkdir(parents=True)
        (case / "payslip.jpg").write_bytes(scan(pdf([payslip(number)]), *QUALITIES["200 dpi"]))
    with BillingServer(reply) as server:
        variables = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "benchmark", "BRAKES_HOME": str(folder / "store")}
        for name in ("first", "again"):
            print(f"{name:6}{review(folder, folder / 'scans', '-m', 'openai:gpt-6-luna', **variables)}")


if __name__ == "__main__":
    main()
