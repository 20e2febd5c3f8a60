"""How long whole processes take."""

import subprocess
import sys
import time
from importlib.resources import files

from benchmarks.peers.report import Target
from benchmarks.peers.server import Server

REPEATS = 5
SAMPLE = files("brakes") / "samples" / "loan"


def _seconds(*arguments: object) -> float:
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return min(times)


def startup(server: Server, seed: int) -> list[Target]:
    usage = _seconds("-m", "brakes", "--help")
    review = _seconds("-m", "brakes", "review", SAMPLE / "policy.yaml", SAMPLE / "applicants.csv")
    imports = _seconds("-c", "import langgraph.graph, langchain_openai")
    allowed = f"at most {imports:.2f} s, the import of langgraph and langchain_openai"
    return [
        Target("`brakes --help`", "at most 0.2 s", f"{usage:.2f} s", usage <= 0.2),
        Target("`brakes review` of a small table", allowed, f"{review:.2f} s", review <= imports),
    ]
