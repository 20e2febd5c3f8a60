"""The arms of the peer benchmark that need no peer library still run, and still tell their cases apart."""

import random

import pytest

from benchmarks.peers import stuck
from benchmarks.peers.cases import application
from benchmarks.peers.faults import RECOVERABLE, STUCK, Agents


@pytest.mark.parametrize("kind", [*STUCK, *RECOVERABLE])
def test_every_arm_gives_up_a_stuck_case_and_decides_a_recoverable_one(server, kind):
    case, agents = application(random.Random(1), 1_000), None
    server(lambda request: agents(request))
    for name, review in stuck.arms().items():
        agents = Agents(case, (STUCK | RECOVERABLE)[kind])
        assert review(case) == ("escalated" if kind in STUCK else "eligible"), name
