"""What one desk is set up with, and the two things that it does to cases: review them, and tell them something."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from brakes.batch.direct import Entry, GivenCase
from brakes.batch.records.answering import Telling, tell
from brakes.batch.run import Batch
from brakes.desk.listing import list_more
from brakes.files.items import Reading
from brakes.graph import build_graph
from brakes.graph.wiring import ReviewGraph
from brakes.nodes.support.setup import Setup
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy
from brakes.storage.queue import Listed, case_numbered
from brakes.traces.reviews import Review
from brakes.wording import printable


@dataclass
class Office:
    policy: Policy
    context: Context = field(default_factory=Context)  # for new cases
    setup: Setup = field(default_factory=Setup)
    reading: Reading = field(default_factory=Reading)
    model: str | None = None  # for every case, in place of the one that it was reviewed with
    batch: Mapping[str, Any] = field(default_factory=dict)  # options of `review_cases`
    _turns: dict[int, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))

    @property
    def name(self) -> str:
        """The policy's, as runs are stored under it."""
        return printable(self.policy.name)

    @cached_property
    def graph(self) -> ReviewGraph:
        return build_graph(self.setup)

    def latest(self, number: int) -> Listed | None:
        """The case with this number in the queue, with whatever any program has just done to it."""
        if listed := case_numbered(self.name, number):
            list_more(self.name, listed.case_id)
        return listed and case_numbered(self.name, number)

    @contextmanager
    def turn(self, number: int) -> Iterator[None]:
        """One person at a time changes a case."""
        with self._turns[number]:
            yield

    def tell(self, review: Review, telling: Telling) -> Decision:
        limits = review.context.budget.model_copy(update=self.context.budget.model_dump(exclude_unset=True))
        changes = {"model": self.model or review.context.model, "budget": limits, "as_of": None, "ask": False}
        return tell(self.graph, replace(review, context=review.context.model_copy(update=changes)), telling).decision

    def review(self, cases: Iterable[GivenCase], name: str, **context: Any) -> Iterator[list[Entry]]:
        """As `brakes review` does. Each case is in the queue by the time that it is yielded."""
        batch = Batch(self.policy, self.context.model_copy(update=context), self.setup, name=name, **self.batch)
        with closing(batch.run(cases)) as run:
            for entries in run:
                while entries and list_more(self.name):
                    pass
                yield entries
