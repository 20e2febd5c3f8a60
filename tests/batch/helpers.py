"""Cases that need a model, and the command line as a process of its own."""

import json
import subprocess
import sys
import time
from decimal import Decimal

from brakes import Policy
from tests.agents import LETTER, MODEL, POLICY

LOAN = Policy.model_validate(POLICY)
CONTEXT = {"model": MODEL}
PRICE_NAME = MODEL.removeprefix("openai:")


def letters(count):
    """Each letter names its case, so a server can tell them apart."""
    return [
        {"id": f"c{n}", "documents": [{"name": "letter", "text": f"{LETTER} Reference c{n}."}]} for n in range(count)
    ]


def case_of(request):
    return request.text.partition("Reference ")[2].partition(".")[0]


def true_price():
    """Dollars per million input and output tokens, as Brakes prices MODEL."""
    from brakes.guard.prices import tariff_of

    price = tariff_of(PRICE_NAME, {}, "http://127.0.0.1/v1", None)(1_000)
    return Decimal(price.input), Decimal(price.output)


def write_batch(folder, cases):
    """The arguments of a `brakes review` of these cases."""
    (folder / "policy.yaml").write_text(json.dumps(POLICY))
    (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    return ["review", str(folder / "policy.yaml"), str(folder / "cases.jsonl"), "--model", MODEL, "--json"]


class Processes:
    """Starts `brakes` commands that write to files, and ends those that are left."""

    def __init__(self, folder):
        self.folder, self.started = folder, []

    def start(self, *arguments, **options):
        out, err = (self.folder / f"{len(self.started)}.{name}" for name in ("out", "err"))
        with out.open("wb") as stdout, err.open("wb") as stderr:
            streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr} | options
            process = subprocess.Popen([sys.executable, "-m", "brakes", *arguments], **streams)
        process.said = err.read_text
        process.results = lambda: [json.loads(line) for line in out.read_text().split("\n")[:-1]]
        self.started.append(process)
        return process

    def run(self, *arguments):
        process = self.start(*arguments)
        process.wait()
        return process

    def end(self):
        for process in self.started:
            process.kill()
            process.wait()


def wait_until(condition, seconds=240):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.05)
