"""Seconds to review one case through each way in, on small and large inputs, with a model that answers at once.

python -m benchmarks.interfaces [--postgres URL]
"""

import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click
from langgraph.checkpoint.memory import InMemorySaver
from langgraph_sdk import get_sync_client

from benchmarks.peers.cases import POLICY, Application, Statement, application, filler
from benchmarks.peers.faults import Agents
from benchmarks.peers.report import table
from benchmarks.peers.server import MODEL, serving
from brakes.graph import build_graph, graph

TOKENS = 200_000  # The worst case of reading 200 facts is over the default cap.
CONTEXT = {"model": f"openai:{MODEL}", "budget": {"tokens": TOKENS}}
REPEATS = 3
READ_WHOLE = 80_000  # characters; in six calls, a longer file gives only suggestions


class Job(NamedTuple):
    policy: dict[str, Any]
    case: dict[str, Any]
    truth: Application
    outcome: str = "eligible"

    @property
    def input(self) -> dict[str, Any]:
        return {"policy": self.policy, "case": self.case}


Way = Callable[[Job], str]
"""Reviews the job, and returns the outcome."""


def jobs() -> dict[str, Job]:
    chance = random.Random(3)
    truth = application(chance, 0)

    def prose(characters: int) -> str:
        return " ".join(filler(chance) for _ in range(characters // 60))[:characters]

    def among(characters: int, documents: int = 1) -> Job:
        texts = [prose(characters // documents) for _ in range(documents)]
        half = texts[-1].rfind(". ", 0, len(texts[-1]) // 2) + 2
        texts[-1] = f"{texts[-1][:half]}{truth.text} {texts[-1][half:]}"
        case = {"documents": [{"name": f"d{n}", "text": text} for n, text in enumerate(texts)]}
        return Job(POLICY, case, truth, "eligible" if characters <= READ_WHOLE else "needs_input")

    said = {f"room_{n}": Statement(n + 300, f"Room {n} has {n + 300} tiles.") for n in range(200)}
    rooms = Application(
        "rooms", "\n".join(each.quote for each in said.values()), said, {k: [v, v] for k, v in said.items()}
    )
    wide = {
        "name": "tiling",
        "facts": {name: {"type": "integer", "question": f"How many tiles has {name}?"} for name in said},
        "criteria": {f"tiled_{name}": f"{name} > 100" for name in said},
    }
    return {
        "Fields only": Job(POLICY, {"fields": {fact: each.value for fact, each in truth.true.items()}}, truth),
        "1 page": among(3_000),
        "200 facts, as fields": Job(wide, {"fields": {fact: each.value for fact, each in said.items()}}, rooms),
        "200 facts, read": Job(wide, rooms.case, rooms),
        "25 pages": among(75_000),
        "100 pages": among(300_000),
        "1 MB": among(1_000_000),
        "10 MB": among(9_990_000),
        "1,000 documents": among(3_000_000, documents=1_000),
    }


def in_python(loop: asyncio.AbstractEventLoop) -> dict[str, Way]:
    def last(job: Job, modes: list[str]) -> str:
        *_, (_, chunk) = graph.stream(job.input, context=CONTEXT, stream_mode=modes)
        return chunk["finisher"]["decision"].outcome

    def on_a_thread(job: Job) -> str:
        thread = {"configurable": {"thread_id": uuid.uuid4().hex}}
        return saving.invoke(job.input, thread, context=CONTEXT)["decision"].outcome

    saving = build_graph(checkpointer=InMemorySaver())
    return {
        "`invoke`": lambda job: graph.invoke(job.input, context=CONTEXT)["decision"].outcome,
        "`ainvoke`": lambda job: loop.run_until_complete(graph.ainvoke(job.input, context=CONTEXT))["decision"].outcome,
        "`stream`": lambda job: last(job, ["updates"]),
        "`stream`, with messages": lambda job: last(job, ["messages", "updates"]),
        "`invoke`, with a checkpointer": on_a_thread,
    }


def brakes(*arguments: str | Path, **variables: str) -> str:
    command = [sys.executable, "-m", "brakes", *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def command_line(folder: Path, **variables: str) -> Way:
    def review(job: Job) -> str:
        (folder / "policy.yaml").write_text(json.dumps(job.policy))
        (folder / "case.json").write_text(json.dumps(job.case))
        options = ("--model", CONTEXT["model"], "--tokens", str(TOKENS), "--json", "--fresh")
        return json.loads(brakes("review", folder / "policy.yaml", folder / "case.json", *options, **variables))[
            "outcome"
        ]

    return review


@contextmanager
def started(folder: Path, command: list[Any], ready: list[str], **variables: str) -> Iterator[None]:
    """Runs a server from when its own log says all that is in `ready`."""
    log = folder / f"{uuid.uuid4().hex}.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=output, stderr=output)
    try:
        while not all(words in log.read_text() for words in ready):
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        time.sleep(2)  # for its start-up work to end
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def studio(folder: Path) -> Iterator[Way]:
    (folder / "langgraph.json").write_text((Path(__file__).parents[1] / "langgraph.json").read_text())
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{(port := free.getsockname()[1])}"
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    with started(folder, command, [address, "started up"]), get_sync_client(url=f"http://{address}") as client:
        yield lambda job: client.runs.wait(None, "brakes", input=job.input, context=CONTEXT)["decision"]["outcome"]


@contextmanager
def worker(folder: Path, url: str) -> Iterator[Way]:
    with started(folder, [sys.executable, "-m", "brakes", "worker"], ["is ready"], BRAKES_DATABASE_URL=url):
        yield command_line(folder, BRAKES_DATABASE_URL=url)


def seconds(work: Callable[..., str], *arguments: Any, saying: str) -> str:
    """The least of a few tries."""
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        said = work(*arguments)
        times.append(time.perf_counter() - began)
        assert saying in said.casefold() and not said.startswith("ineligible"), said[:500]
    return f"{min(times):.3f}" if min(times) < 0.1 else f"{min(times):.2f}"


@click.command(help=__doc__)
@click.option("--postgres", metavar="URL", help="An empty database, to time a worker too.")
def main(postgres: str | None) -> None:
    with ExitStack() as stack:
        server, folder = stack.enter_context(serving()), Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cases, columns = jobs(), {}

        def time_all(name: str, way: Way) -> None:
            for job in cases.values():
                server.play(Agents(job.truth))
                columns.setdefault(name, []).append(seconds(way, job, saying=job.outcome))
                if name == "`brakes review`":
                    time_readers()

        def time_readers() -> None:
            for command in (["show", "last"], ["show", "last", "--html", folder / "run.html"], ["replay", "last"]):
                name = " ".join(word for word in command[:3] if word != "last")
                columns.setdefault(f"`brakes {name}`", []).append(seconds(brakes, *command, saying=""))

        for name, way in in_python(stack.enter_context(asyncio.Runner()).get_loop()).items():
            time_all(name, way)
        time_all("`brakes review`", command_line(folder))
        with studio(folder) as way:
            time_all("Studio's server", way)
        if postgres:
            with worker(folder, postgres) as way:
                time_all("`brakes review`, with a worker", way)
        table("Seconds for one case", ["", *cases], ([name, *times] for name, times in columns.items()))


if __name__ == "__main__":
    main()
