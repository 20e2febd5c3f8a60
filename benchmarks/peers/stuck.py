"""What stuck cases cost, by the server's bill, and whether recoverable ones are still decided."""

import random
import statistics
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from itertools import cycle, product
from typing import Any, NamedTuple

from benchmarks.peers import plain
from benchmarks.peers.cases import POLICY, SIZES, Application, application
from benchmarks.peers.faults import LATE, RECOVERABLE, STUCK, Agents, Fault
from benchmarks.peers.report import Target, table
from benchmarks.peers.server import FLAT_RATE_MODEL, MODEL, Server
from brakes.graph import graph

Review = Callable[[Application], str]
CASES_PER_CELL = 2  # of each fault, size and fact
TAIL_CASES, TAIL_SHARE = 1_000, 0.02


class Result(NamedTuple):
    kind: str
    size: str
    tokens: int
    decided: bool


def brakes(application: Application, model: str = MODEL, **context: Any) -> str:
    given = {"policy": POLICY, "case": application.case}
    return graph.invoke(given, context={"model": f"openai:{model}", **context})["decision"].outcome


def arms() -> dict[str, Review]:
    loop = partial(plain.review, plain.sdk())
    return {"Brakes": brakes, "Plain loop": loop, "Thrifty loop": partial(loop, thrifty=True)}


def attempt(server: Server, review: Review, agents: Agents) -> tuple[int, bool]:
    """The tokens billed for one case, and whether it was decided."""
    server.play(agents)
    outcome = review(agents.application)
    assert outcome != "ineligible", "every applicant is eligible"
    return server.bill().tokens, outcome == "eligible"


def run_mix(server: Server, faults: dict[str, Fault], seed: int) -> dict[str, list[Result]]:
    chance, reviews = random.Random(seed), arms()
    results: dict[str, list[Result]] = {name: [] for name in reviews}
    for kind, size, fact, _ in product(faults, SIZES, POLICY["facts"], range(CASES_PER_CELL)):
        agents = Agents(application(chance, SIZES[size]), faults[kind], fact)
        for name, review in reviews.items():
            results[name].append(Result(kind, size, *attempt(server, review, agents)))
    return results


def _groups(results: dict[str, list[Result]], labels: Iterable[str]) -> dict[str, list[list[Result]]]:
    """Each arm's results under each label, which is a fault or a size, and then all of them."""
    groups = {label: [[each for each in arm if label in each[:2]] for arm in results.values()] for label in labels}
    return groups | {"**All**": list(results.values())}


def _tokens(results: list[Result]) -> int:
    return round(statistics.mean(each.tokens for each in results))


def _decided(results: list[Result]) -> int:
    return sum(each.decided for each in results)


def mix(server: Server, seed: int) -> list[Target]:
    stuck = run_mix(server, STUCK, seed)
    assert not any(map(_decided, stuck.values()))
    # One fault costs far more than the rest, and how much depends on the output limit.
    cheaper = [[each for each in arm if "runaway" not in STUCK[each.kind].research] for arm in stuck.values()]
    rows = [
        [label, *map(_tokens, arms), *(f"{_tokens(arms[0]) / _tokens(other):.2f}" for other in arms[1:])]
        for label, arms in (_groups(stuck, [*STUCK, *SIZES]) | {"All but running on": cheaper}).items()
    ]
    table("Tokens per stuck case", ["Fault, or size", *stuck, "Brakes / plain", "Brakes / thrifty"], rows)
    recoverable = run_mix(server, RECOVERABLE, seed)
    for title, faults, results in (
        ("Recoverable cases", RECOVERABLE, recoverable),
        ("Cases that look stuck, then recover", LATE, run_mix(server, LATE, seed)),
    ):
        rows = [
            [label, *(f"{_decided(arm)} of {len(arm)} ({_tokens(arm):,})" for arm in arms)]
            for label, arms in _groups(results, faults).items()
        ]
        table(f"{title}: decided (tokens per case)", ["Fault", *results], rows)
    share = _tokens(stuck["Brakes"]) / _tokens(stuck["Plain loop"])
    ours, theirs = _decided(recoverable["Brakes"]), _decided(recoverable["Plain loop"])
    return [
        Target("Tokens on stuck cases, over the plain loop's", "at most 0.5", f"{share:.2f}", share <= 0.5),
        Target("Recoverable cases decided", f"at least the plain loop's {theirs}", str(ours), ours >= theirs),
    ]


def tail(server: Server, seed: int) -> list[Target]:
    chance, faults = random.Random(seed), cycle(STUCK.values())
    cases = [
        Agents(
            application(chance, SIZES["a page"]),
            next(faults) if number < TAIL_CASES * TAIL_SHARE else Fault(),
            chance.choice(list(POLICY["facts"])),
        )
        for number in range(TAIL_CASES)
    ]
    rows, ratios = [], {}
    for name, review in arms().items():
        tokens = [attempt(server, review, agents)[0] for agents in cases]
        median, p99 = round(statistics.median(tokens)), round(statistics.quantiles(tokens, n=100)[-1])
        ratios[name] = p99 / median
        rows.append([name, median, p99, max(tokens), f"{p99 / median:.2f}"])
    title = f"Tokens per case, when {TAIL_SHARE:.0%} of {TAIL_CASES:,} one-page cases get stuck"
    table(title, ["", "Median", "p99", "Most", "p99 / median"], rows)
    return [
        Target("p99 tokens per case over the median", "at most 2", f"{ratios['Brakes']:.2f}", ratios["Brakes"] <= 2)
    ]


def overshoot(server: Server, seed: int) -> list[Target]:
    """Every stuck fault at every size, under a random cap of each kind that a bill can show."""
    chance, over, runs = random.Random(seed), 0, 0
    for fault, characters, _ in product(STUCK.values(), SIZES.values(), range(3)):
        caps = {
            "calls": chance.randint(0, 5),
            "tokens": chance.randint(0, 4 * characters + 6_000),
            "usd": Decimal(chance.randint(0, 4 * characters + 6_000)) / 10**6,
        }
        for limit, cap in caps.items():
            server.play(agents := Agents(application(chance, characters), fault))
            brakes(agents.application, FLAT_RATE_MODEL, budget={limit: cap})
            over += getattr(server.bill(), "requests" if limit == "calls" else limit) > cap
            runs += 1
    return [Target("Runs billed over their cap on calls, tokens or dollars", "0", f"{over} of {runs}", over == 0)]
