"""`guard()`: the same compiled graph, with every way to run it put under a meter."""

import copy
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, TypeVar

from langchain_core.messages import AIMessageChunk
from langchain_core.runnables import RunnableConfig
from langgraph._internal._constants import CONF, CONFIG_KEY_TASK_ID, INTERRUPT
from langgraph.pregel import Pregel
from langgraph.types import GraphOutput

from brakes.errors import SetupError
from brakes.guard.budget import Budget
from brakes.guard.deadline import GRACE, awithin_deadline, off_loop, within_deadline
from brakes.guard.events import Observer
from brakes.guard.gating import Gate
from brakes.guard.loops.watcher import Loops
from brakes.guard.meter import current_step, using
from brakes.guard.prices import Price, has_price
from brakes.guard.result import Receipt, stop_of, with_receipt
from brakes.guard.running import hooks
from brakes.guard.running.options import Options
from brakes.guard.running.records import arecords_behind_edits, records_behind_edits
from brakes.guard.running.run import Run
from brakes.guard.stop import StoppedError
from brakes.wording import suggest

Graph = TypeVar("Graph", bound=Pregel[Any, Any, Any, Any])
END = object()


def guard(
    graph: Graph,
    budget: Budget | Callable[[Any], Budget] = Budget(),  # noqa: B008 - it is frozen
    *,
    done: Callable[[Any], object] | None = None,
    raises: bool = False,
    loops: Loops | bool | None = True,
    finisher: str | None = None,
    gates: Sequence[Gate] = (),
    observers: Sequence[Observer] = (),
    prices: Mapping[str, Price | Mapping[str, Any]] | None = None,
    hidden_tokens: int | None = None,
) -> Graph:
    """Return a copy of a compiled graph whose runs stop at the budget and return their state so far.

    Args:
        budget: The limits of each run, or a function from the run's context to them.
        done: The goal. A run that ends in a state for which this is false is a stop.
        raises: Raise `StoppedError` in place of returning a stopped run.
        loops: How to look for loops, or False not to.
        finisher: A node that the graph's routers go to once the run is stopped, and that may then still run.
        gates: Limits across runs, asked before each model call.
        observers: Functions that are given each event of a run.
        prices: Prices by model name, in place of those of genai-prices.
        hidden_tokens: The most input tokens that images, files, stored conversations and hosted tools add to a call.
    """
    if not isinstance(graph, Pregel):
        raise SetupError(f"guard() takes a compiled graph, not {type(graph).__name__}: pass the result of compile()")
    if not isinstance(budget, Budget) and not callable(budget):
        raise SetupError(f"guard() takes a Budget, such as Budget(calls=10), not {type(budget).__name__}")
    if finisher is not None and finisher not in graph.nodes:
        raise SetupError(f"finisher={finisher!r} is not a node of the graph")
    for key in loops.progress if isinstance(loops, Loops) else ():
        if key not in graph.channels:
            raise SetupError(f"progress: {key!r} is not a key of the state{suggest(key, graph.stream_channels_list)}")
    hooks.install()
    if finisher is None:
        # Load the price list now, as doing so on an event loop in mid-run could overrun the deadline.
        # A graph with a finisher looks after its own blocking work, and starts sooner without it.
        has_price("")
    options = Options(
        budget=(lambda _: budget) if isinstance(budget, Budget) else budget,
        done=done,
        raises=raises,
        loops=Loops() if loops is True else loops or None,
        finisher=finisher,
        gates=gates,
        observers=observers,
        prices={name.removeprefix("openai:"): Price.model_validate(price) for name, price in (prices or {}).items()},
        hidden_tokens=hidden_tokens,
    )
    base: type = type(graph)
    if isinstance(graph, Guarded):
        base, options = graph._base, options.around(graph._options)
    guarded = copy.copy(graph)
    # The options go on the class because LangGraph copies a graph by passing its attributes to its class.
    guarded.__class__ = type(base.__name__, (Guarded, base), {"_base": base, "_options": options})
    return guarded


@dataclass(frozen=True)
class Output(GraphOutput[Any]):
    """What `invoke(..., version="v2")` returns."""

    receipt: Receipt | None = field(default=None, compare=False)


class Guarded(Pregel[Any, Any, Any, Any]):
    _base: ClassVar[type[Any]]
    _options: ClassVar[Options]

    def _unguarded(self) -> Any:
        """This graph without the methods below, since LangGraph's own `invoke` calls `stream`."""
        graph = object.__new__(self._base)
        graph.__dict__ = self.__dict__
        return graph

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run = Run(self, self._options, input, config, kwargs.get("context"))
        work = partial(self._unguarded().invoke, input, config, **_unstreamed(run, kwargs))
        # Holding the deadline once is cheaper than for each node, but a loop left behind saves nothing on exit.
        run.watched = not run.meter.cooperative and (not run.saver or run.saves_each_step(kwargs.get("durability")))
        if run.watched:
            work = partial(within_deadline, work, grace=2 * GRACE)
        output = None
        with _running(run), using(current_step, run.step):
            output = work()
        return _result(run, output, kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run = Run(self, self._options, input, config, kwargs.get("context"))
        run.watched = not run.saver and not run.meter.cooperative
        output = None
        async with _arunning(run):
            with using(current_step, run.step):
                work = self._unguarded().ainvoke(input, config, **_unstreamed(run, kwargs))
                output = await (awithin_deadline(work) if run.watched else work)
        return await _ending(run, partial(_result, run, output, kwargs))

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        run = Run(self, self._options, input, config, kwargs.get("context"))
        chunks = self._unguarded().stream(input, config, **kwargs)
        with _running(run), closing(chunks):
            while True:
                # Not across the yield, as the caller's own code is no part of the run.
                with using(current_step, run.step):
                    chunk = next(chunks, END)
                if chunk is END:
                    break
                if not _is_bare_interrupt(run, chunk):
                    yield chunk
        yield from _last_chunks(run, *run.finish(), kwargs)

    async def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        run = Run(self, self._options, input, config, kwargs.get("context"))
        chunks = self._unguarded().astream(input, config, **kwargs)
        async with _arunning(run), aclosing(chunks):
            while True:
                with using(current_step, run.step):
                    chunk = await anext(chunks, END)
                if chunk is END:
                    break
                if not _is_bare_interrupt(run, chunk):
                    yield chunk
        receipt, state = await _ending(run, run.finish)
        for chunk in _last_chunks(run, receipt, state, kwargs):
            yield chunk

    def astream_events(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        events = super().astream_events(input, config, **kwargs)
        return _end_last(events, raises=self._options.raises) if kwargs.get("version", "v2") == "v2" else events


async def _end_last(events: Any, *, raises: bool) -> AsyncIterator[Any]:
    """The chunk that tells of a stop is made after the graph has ended, but its event belongs before that end."""
    end, error = None, None
    try:
        async with aclosing(events):
            async for event in events:
                if (
                    event["event"] == "on_chain_end"
                    and not event["parent_ids"]
                    and stop_of(event["data"].get("output"))
                ):
                    end = event
                else:
                    yield event
    except StoppedError as stopped:
        error = stopped
    if end:
        yield end
        output = end["data"]["output"]
        if raises and not error and (stop := stop_of(output)):  # LangChain drops a stream that starts after its end.
            error = StoppedError(stop, output)
    if error:
        raise error


@contextmanager
def _running(run: Run) -> Iterator[None]:
    if saver := run.saver_to_resume_from:
        run.earlier = records_behind_edits(saver, run.config)
    failure = None
    try:
        yield
    except BaseException as error:
        if failure := run.unless_stop(error):
            raise
    finally:
        for call in list(run.meter.open_calls):
            call.settle()
        run.close(failure, stuck=run.watched)
        if failure:
            run.fail(failure)


@asynccontextmanager
async def _arunning(run: Run) -> AsyncIterator[None]:
    if saver := run.saver_to_resume_from:
        run.earlier = await arecords_behind_edits(saver, run.config)
    failure = None
    try:
        yield
    except BaseException as error:
        if failure := run.unless_stop(error):
            raise
    finally:
        for call in list(run.meter.open_calls):
            await call.asettle()
        run.close(failure, stuck=False)
        if failure:
            await _ending(run, partial(run.fail, failure))


async def _ending(run: Run, work: Callable[[], Any]) -> Any:
    return await off_loop(work) if run.may_block else work()


def _wants_only_state(run: Run, kwargs: Mapping[str, Any]) -> bool:
    usual = kwargs.get("stream_mode", "values") == "values" and kwargs.get("version", "v1") == "v1"
    return usual and not isinstance(kwargs.get("output_keys") or run.graph.output_channels, str)


def _unstreamed(run: Run, kwargs: Mapping[str, Any]) -> Mapping[str, Any]:
    """LangGraph's `invoke` streams the state at every step only to keep the last, which the guard can read itself."""
    return {**kwargs, "stream_mode": []} if _wants_only_state(run, kwargs) else kwargs


def _result(run: Run, output: Any, kwargs: Mapping[str, Any]) -> Any:
    if run.top and _wants_only_state(run, kwargs):
        output = run.top.output()
    receipt, state = run.finish()
    whole = kwargs.get("stream_mode", "values") == "values"
    if not whole:
        result = with_receipt(output or [], receipt)
    elif kwargs.get("version") == "v2":
        value = with_receipt(state, receipt) if receipt.stop else output.value
        result = Output(value, output.interrupts if output else (), receipt)
    elif receipt.stop:
        result = with_receipt(state, receipt)
        if isinstance(output, dict) and INTERRUPT in output and isinstance(result, dict):
            result[INTERRUPT] = output[INTERRUPT]
    else:
        result = with_receipt(output, receipt)
    if receipt.stop and run.options.raises:
        raise StoppedError(receipt.stop, result)
    return result


def _is_bare_interrupt(run: Run, chunk: Any) -> bool:
    """LangGraph's trace of a stop, which would read as a pause for a person."""
    if run.meter.own_stop is None:
        return False
    data = chunk[-1] if isinstance(chunk, tuple) else chunk.get("data", chunk) if isinstance(chunk, dict) else None
    return isinstance(data, dict) and len(data) == 1 and data.get(INTERRUPT) == ()


def _last_chunks(run: Run, receipt: Receipt, state: Any, kwargs: Mapping[str, Any]) -> Iterator[Any]:
    """End the stream of a stopped run with its stop, in the shape of the stream's other chunks."""
    if receipt.stop is None:
        return
    asked = kwargs.get("stream_mode") or ("values" if CONFIG_KEY_TASK_ID in run.config[CONF] else run.graph.stream_mode)
    modes = [asked] if isinstance(asked, str) else asked
    state, notice = with_receipt(state, receipt), with_receipt({}, receipt)
    if run.meter.cooperative and run.ended:  # The finisher's update has said it, in the graph's own terms.
        modes = [mode for mode in modes if mode == "values"]
    payloads = {"updates": notice, "values": state, "custom": notice, "messages": (AIMessageChunk(content=""), notice)}
    usual = [mode for mode in ("updates", "values") if mode in modes]
    for mode in usual or [mode for mode in payloads if mode in modes][:1]:
        data = payloads[mode]
        if kwargs.get("version") == "v2":
            yield {"type": mode, "ns": (), "data": data} | ({"interrupts": ()} if mode == "values" else {})
        else:
            head = [()] * bool(kwargs.get("subgraphs")) + [mode] * isinstance(asked, list)
            yield (*head, data) if head else data
    if run.options.raises:
        raise StoppedError(receipt.stop, state)
