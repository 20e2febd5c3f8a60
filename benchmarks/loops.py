"""False stops and savings of the loop detector on logged agent runs, and its cost.

    python benchmarks/loops.py RUNS.jsonl.gz [--plot docs/loops.svg]

A line is a run: `source`, `success` and `steps`. A step has `actor`, `kind`, `thought`, `action`, `observation` and
`chars`. A false stop ends a successful run before its last step. A step costs the `chars` of all earlier steps. Saved
is the share of failed runs' cost that comes after the stop, taken for each source and then averaged.
"""

import argparse
import gzip
import json
import re
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from itertools import accumulate, cycle, islice, product
from pathlib import Path
from statistics import fmean, median
from typing import Any

from brakes.guard import LoopDetector
from brakes.guard.loops.detector import reaches, step_of
from brakes.guard.loops.novelty import Memory, Novelty
from brakes.guard.loops.strikes import Rules, Strikes

Step = dict[str, Any]
# For each step in turn, whether the run should end there.
Rule = Callable[[list[Step]], Iterable[object]]

PATIENCES = (0.5, 0.65, 0.75, 1, 1.25, 1.5, 2, 3)
STEP_CAPS = (10, 15, 20, 25, 30, 34, 40, 60)
GRID: dict[str, tuple[Any, ...]] = {
    "new_result": (0.1, 0.2, 0.3),
    "new_message": (0.4, 0.5, 0.6),
    "rethinks": (2, 3),
    "restatements": (2, 3),
    "retries": (3, 4, 5),
    "reruns": (6, 8, 12),
}
# Half of the 1% that is allowed, as a margin for runs unlike these.
FALSE_STOPS_WHEN_CHOOSING = 0.005


@dataclass
class Run:
    source: str
    success: bool
    steps: list[Step]
    costs: list[int]


@dataclass
class Score:
    successes: int = 0
    false_stops: int = 0
    cost: int = 0
    saved: int = 0


Scores = dict[str, Score]


def load(path: Path) -> list[Run]:
    with gzip.open(path) as lines:
        rows = [json.loads(line) for line in lines]
    return [
        Run(row["source"], row["success"], row["steps"], [0, *accumulate(step["chars"] for step in row["steps"][:-1])])
        for row in rows
    ]


def score(runs: list[Run], verdicts: Iterable[Iterable[object]]) -> Scores:
    scores: Scores = {}
    for run, stops in zip(runs, verdicts, strict=True):
        taken = next((number for number, stop in enumerate(stops, 1) if stop), len(run.steps))
        source = scores.setdefault(run.source, Score())
        if run.success:
            source.successes += 1
            source.false_stops += taken < len(run.steps)
        else:
            source.cost += sum(run.costs)
            source.saved += sum(run.costs[taken:])
    return scores


def apply(rule: Rule, runs: list[Run]) -> Scores:
    return score(runs, (rule(run.steps) for run in runs))


def figures(scores: Scores, without: str | None = None) -> tuple[float, float]:
    """The share of false stops, and the share saved."""
    kept = [each for source, each in scores.items() if source != without]
    false_stops = sum(each.false_stops for each in kept) / sum(each.successes for each in kept)
    return false_stops, fmean(each.saved / each.cost for each in kept if each.cost)


def fields(step: Step) -> Step:
    return {name: step[name] for name in ("actor", "action", "observation", "kind", "thought")}


def detector(steps: list[Step], patience: float = 1) -> Iterator[object]:
    watching = LoopDetector(patience=patience)
    return (watching.observe(**fields(step)) for step in steps)


def step_cap(steps: list[Step], cap: int) -> Iterator[bool]:
    return (number >= cap for number in range(1, len(steps) + 1))


def turns(steps: list[Step]) -> Iterator[list[tuple[str, str, str]]]:
    """After each step, what the agents have done since the user last spoke."""
    turn: list[tuple[str, str, str]] = []
    for step in steps:
        turn = [] if step["kind"] == "user" else [*turn, (step["actor"], step["action"], step["observation"])]
        yield turn


def ends_in_cycle(turn: list[Any], period: int, rounds: int) -> bool:
    return len(turn) >= period * rounds and turn[-period:] * rounds == turn[-period * rounds :]


def seen_twice(steps: list[Step]) -> Iterator[bool]:
    return (bool(turn) and turn[-1] in turn[:-1] for turn in turns(steps))


def openhands(steps: list[Step]) -> Iterator[bool]:
    """A step four times, a failing call or a message three times, or two steps alternating three times."""
    for turn in turns(steps):
        thrice = ends_in_cycle([step[:2] for step in turn], 1, 3)
        fruitless = thrice and all(not result or result.lower().startswith("error") for _, _, result in turn[-3:])
        yield fruitless or ends_in_cycle(turn, 1, 4) or ends_in_cycle(turn, 2, 3)


def gemini_cli(steps: list[Step]) -> Iterator[bool]:
    return (ends_in_cycle([step[:2] for step in turn], 1, 5) for turn in turns(steps))


def stale_phrases(steps: list[Step]) -> Iterator[bool]:
    """Five steps in a row with under a quarter of their three-word phrases new. It takes in cycles, and is tuned."""
    seen: set[tuple[str, ...]] = set()
    stale = 0
    for step in steps:
        words = re.findall(r"\w+", f"{step['action']} {step['observation']}".lower())
        phrases = set(zip(words, words[1:], words[2:], strict=False))
        stale = stale + 1 if step["kind"] != "user" and len(phrases - seen) < max(1, len(phrases)) / 4 else 0
        seen |= phrases
        yield stale >= 5


BASELINES: dict[str, Rule] = {
    "Seen twice": seen_twice,
    "OpenHands": openhands,
    "Gemini CLI": gemini_cli,
    "Five stale steps": stale_phrases,
}


def novelties(steps: list[Step]) -> list[Novelty | None]:
    """The part of the detector's work that no setting changes. A user's turn is None."""
    memory, measured = Memory(), list[Novelty | None]()
    for number, step in enumerate(steps, 1):
        if step["kind"] == "user":
            memory = Memory()
            memory.hear(step["action"])
        measured.append(None if step["kind"] == "user" else memory.measure(step_of(number, **fields(step))))
    return measured


def judged(measured: list[Novelty | None], rules: Rules) -> Iterator[bool]:
    strikes = Strikes(rules)
    for novelty in measured:
        if novelty is None:
            strikes = Strikes(rules)
        verdict = novelty and strikes.judge(novelty)
        yield bool(verdict and reaches(verdict, 1))


def leave_one_source_out(runs: list[Run]) -> tuple[Scores, Counter[Rules]]:
    """Each source's score under the settings that did best on the others, and how often each was chosen."""
    measured = [novelties(run.steps) for run in runs]
    grid = [Rules(**dict(zip(GRID, values, strict=True))) for values in product(*GRID.values())]
    tried = {rules: score(runs, (judged(each, rules) for each in measured)) for rules in grid}

    def merit(rules: Rules, source: str) -> tuple[float, float]:
        false_stops, saved = figures(tried[rules], without=source)
        return -max(false_stops, FALSE_STOPS_WHEN_CHOOSING), saved

    chosen = {source: max(grid, key=partial(merit, source=source)) for source in tried[grid[0]]}
    return {source: tried[rules][source] for source, rules in chosen.items()}, Counter(chosen.values())


def report_cost(runs: list[Run]) -> None:
    """Over 10,000 steps of 4 kB, cut from the runs' own results."""
    text = " ".join(step["observation"] for run in runs for step in run.steps)
    pieces = [text[at : at + 4000] for at in range(0, len(text) - 4000, 4000)]
    steps = [
        {"actor": "agent", "action": f"read(page={number})", "observation": piece}
        for number, piece in enumerate(islice(cycle(pieces), 10_000))
    ]
    watching, times = LoopDetector(), []
    for step in steps:
        began = time.process_time()
        watching.observe(**step)
        times.append((time.process_time() - began) * 1000)
    print(f"\nCPU ms for a 4 kB step: median {median(times):.2f}, 99th percentile {sorted(times)[9900]:.2f},", end=" ")
    print(f"mean of the first 1,000 {fmean(times[:1000]):.2f}, of the last {fmean(times[-1000:]):.2f}")
    tracemalloc.start()
    watching = LoopDetector()
    for number, step in enumerate(steps, 1):
        watching.observe(**step)
        if number in (1000, 10_000):
            print(f"Peak memory by step {number:,}: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
    tracemalloc.stop()


def plot(runs: list[Run], held_out: Scores, path: Path) -> None:
    import matplotlib.pyplot as plt

    def point(scores: Scores) -> tuple[float, float]:
        false_stops, saved = figures(scores)
        return false_stops * 100, saved * 100

    def mark(label: str, scores: Scores, offset: int, **style: Any) -> None:
        axes.plot(*point(scores), linestyle="", **style)
        side = "left" if offset > 0 else "right"
        axes.annotate(
            label, point(scores), (offset, -3), textcoords="offset points", ha=side, color=style["color"], size=9
        )

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "loops"})
    figure, axes = plt.subplots(figsize=(8, 4.8), layout="constrained")
    curves: dict[str, tuple[str, list[Rule]]] = {
        "Brakes, patience from 3 down to 0.5": ("#0b62a4", [partial(detector, patience=each) for each in PATIENCES]),
        "A step cap, from 60 down to 10": ("#8a8a8a", [partial(step_cap, cap=cap) for cap in STEP_CAPS]),
    }
    for label, (color, rules) in curves.items():
        axes.plot(*zip(*(point(apply(rule, runs)) for rule in rules), strict=True), ".-", color=color, label=label)
    mark("Default", apply(detector, runs), -9, marker="o", markersize=9, color="#0b62a4")
    mark("Each source left out", held_out, 7, marker="D", fillstyle="none", color="#0b62a4")
    for label, rule in BASELINES.items():
        scores = apply(rule, runs)
        mark(label, scores, 7 if 0.01 < figures(scores)[0] < 0.1 else -7, marker="s", color="#b4500f")
    axes.axvline(1, color="#bbbbbb", linestyle=":", zorder=0)
    axes.set_xscale("symlog", linthresh=1, linscale=0.8)
    axes.set_xticks([0, 0.5, 1, 2, 5, 10, 20, 50], ["0", "0.5", "1", "2", "5", "10", "20", "50"])
    axes.set(xlim=(-0.05, 60), ylim=(0, None))
    axes.set(xlabel="Successful runs stopped (%, logarithmic above 1)", ylabel="Cost of failed runs saved (%)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--plot", type=Path, help="where to draw false stops against savings")
    arguments = parser.parse_args()
    runs = load(arguments.runs)
    default, (held_out, chosen) = apply(detector, runs), leave_one_source_out(runs)
    others = BASELINES | {f"Stop at {cap} steps": partial(step_cap, cap=cap) for cap in (25, 34)}
    table = {"Brakes": default, "Brakes, each source left out": held_out}
    print(f"{'Rule':30}False stops  Saved")
    for name, scores in (table | {name: apply(rule, runs) for name, rule in others.items()}).items():
        print("{:30}{:11.1%}{:7.1%}".format(name, *figures(scores)))
    print(f"\n{'Source':30}False stops  Saved")
    for source, each in sorted(default.items()):
        saved = f"{each.saved / each.cost:.0%}" if each.cost else "-"
        print(f"{source:30}{f'{each.false_stops} of {each.successes}':>11}{saved:>7}")
    print()
    for rules, times in chosen.most_common():
        print(f"Chosen for {times} of {len(held_out)}: {asdict(rules)}{' (default)' if rules == Rules() else ''}")
    report_cost(runs)
    if arguments.plot:
        plot(runs, held_out, arguments.plot)


if __name__ == "__main__":
    main()
