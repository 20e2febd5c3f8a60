import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brakes import SetupError
from brakes.guard import LoopDetector
from tests.guard.loops.samples import DEMANDS, DRAFT, REWORDINGS, prose, uuid, word


def call(action, observation="ok", thought="", actor="agent"):
    return {"actor": actor, "action": action, "observation": observation, "thought": thought}


def say(actor, text, kind="message"):
    return {"actor": actor, "action": text, "kind": kind}


def run(round_of, rounds=60, **settings):
    """How many steps were taken, and the Stop."""
    detector, taken = LoopDetector(**settings), 0
    for number in range(rounds):
        for step in round_of(number):
            taken += 1
            if stop := detector.observe(**step):
                return taken, stop
    return taken, None


def test_an_identical_call_is_stopped_at_the_fourth_and_explained():
    taken, stop = run(lambda _: [call("search('secret plan')", "No results", actor="coder")])
    assert (taken, stop.reason, stop.node) == (4, "loop", "coder")
    assert stop.message == "Loop in coder -> coder: the same calls had the same results."
    assert stop.loop.model_dump() == {
        "shape": "coder -> coder",
        "steps": [1, 2, 3, 4],
        "repeated": "search('secret plan') => No results",
        "owner": "coder",
    }


def test_ping_pong_names_both_agents_and_who_sent_the_work_back():
    taken, stop = run(lambda _: [say("writer", DRAFT), say("reviewer", "Not good enough.")])
    assert (taken, stop.loop.shape, stop.loop.owner) == (6, "writer -> reviewer -> writer", "reviewer")
    assert stop.loop.steps == [1, 2, 3, 4, 5, 6]


def test_routing_in_circles_is_shown_as_one_round():
    route = [("boss", "ask sales"), ("sales", "not mine"), ("boss", "ask billing"), ("billing", "not mine")]
    taken, stop = run(lambda _: [say(*step) for step in route])
    assert (taken, stop.loop.shape) == (10, "boss -> sales -> boss -> billing -> boss")


@pytest.mark.parametrize("period", [2, 3, 7, 50, 400, 3000])
def test_a_cycle_of_any_period_is_stopped_early_in_its_third_round(period):
    taken, stop = run(lambda _: [call(f"visit {word(at)}", word(-at)) for at in range(period)], rounds=4)
    assert (taken, stop.reason) == (2 * period + 2, "loop")


def test_a_call_is_repeated_for_longer_in_a_run_that_has_done_other_work():
    taken, stop = run(lambda number: [call(f"read {number}", prose(number)) if number < 20 else call("ls", "a.txt")])
    assert (taken, stop.loop.steps) == (29, list(range(21, 30)))


NOISE = {
    "attempt": lambda n: f"attempt {n + 1} of 100",
    "retry count": lambda n: f'{{"retry_count": {n}}}',
    "ordinal": lambda n: f"({n + 4}th attempt)",
    "iso time": lambda n: f"2026-03-01T10:{n:02}:07.{n}31Z",
    "clock": lambda n: f"[9:15:{n:02}]",
    "epoch": lambda n: f"{1767000000.25 + n}",
    "whole epoch": lambda n: f"{1767000000 + n}",
    "counter": lambda n: f"counter={n}",
    "named time": lambda n: f"ts={1767000000 + n}",
    "duration": lambda n: f"in {n}.{n}3s",
    "uuid": lambda n: str(uuid(n)),
    "hex": lambda n: f"ref {uuid(n).hex}",
    "address": lambda n: f"<Socket at 0x7f3a{n * 977:08x}>",
    "request id": lambda n: f"request_id={n}",
    "camel case id": lambda n: f'"traceId": "{word(n)}{n}"',
    "call id": lambda n: f"call_{word(n)}{n}",
    "short id": lambda n: f"req-{n}",
}


@pytest.mark.parametrize("noise", NOISE.values(), ids=NOISE)
@pytest.mark.parametrize("place", ["action", "observation", "message"])
def test_what_always_changes_does_not_hide_a_loop(noise, place):
    def round_of(number):
        if place == "message":
            return [say("agent", f"Still waiting {noise(number)}")]
        step = call("fetch report", "Service unavailable")
        return [step | {place: f"{step[place]} {noise(number)}"}]

    assert run(round_of)[0] == 4


def test_an_id_in_a_result_is_a_receipt_but_in_an_action_it_is_the_subject():
    assert run(lambda number: [call("submit(form)", f'{{"id": {number}, "error": "rejected"}}')])[0] == 4
    assert run(lambda number: [call(f"delete(id={number})", f"deleted id={number}")]) == (60, None)


@pytest.mark.parametrize(
    "action",
    [
        "delete(id={})",
        "delete('{}')",
        'delete({{"document": "doc_{}"}})',
        'delete({{"ids": ["{}"]}})',
        "curl -X DELETE /documents/{}",
        "delete_message(message_id={})",
        "cancel_run(run_id={})",
    ],
)
def test_an_id_that_a_call_is_given_is_its_subject(action):
    assert run(lambda number: [call(action.format(uuid(number)))]) == (60, None)


@pytest.mark.parametrize(
    "action",
    [
        "status(job=7, request_id={})",
        'status({{"requestId": "{}"}})',
        "pay(sum=7, idempotency_key={})",
        "status(job=7, trace={})",
        "send_message(text='hi', message_id={})",
        "status(tool_call_id={})",
    ],
)
def test_an_id_that_a_call_makes_up_is_not(action):
    assert run(lambda number: [call(action.format(uuid(number)))])[0] == 4


def test_the_same_content_reworded_is_a_loop():
    taken, stop = run(lambda number: [say("agent", REWORDINGS[number])], rounds=6)
    assert (taken, stop.message) == (4, "Loop in agent -> agent: the same content came back in other words.")


@pytest.mark.parametrize(
    "draft",
    [lambda _: DRAFT, lambda n: f"Draft {n}: {DRAFT}", lambda n: DRAFT.replace("new", word(n))],
    ids=["unchanged", "numbered", "touched up"],
)
def test_moving_demands_do_not_excuse_a_draft_that_stands_still(draft):
    taken, stop = run(lambda number: [say("writer", draft(number)), say("reviewer", DEMANDS[number])], rounds=8)
    assert (taken, stop.reason, stop.loop.shape) == (7, "no_progress", "writer -> reviewer -> writer")
    assert "kettle boils" in stop.loop.repeated


def test_variations_on_a_call_that_bring_nothing_new_are_no_progress():
    taken, stop = run(lambda number: [call(f"search({REWORDINGS[number]!r})", "No results")], rounds=6)
    assert (taken, stop.reason) == (5, "no_progress")


def test_fresh_reasoning_that_ends_in_the_same_call_is_a_loop():
    taken, stop = run(lambda number: [call("open config", "Permission denied", thought=prose(number))])
    assert (taken, stop.reason) == (3, "loop")


FORM = "The record was found in the main customer database and has been checked against the list of open accounts"
HEALTHY = {
    "paging": lambda n: [call(f"list(page={n})", f"{FORM}: rows {n * 10} to {n * 10 + 9}")],
    "paging with one result": lambda n: [call(f"copy(offset={n * 50})")],
    "paging with one action": lambda n: [call("next_page()", f"{FORM}: page {n}")],
    "paging by cursor": lambda n: [call(f"list(cursor={uuid(n).hex})", "more")],
    "paging by time": lambda n: [call(f"logs(since=2026-01-01T{n // 60:02}:{n % 60:02}:00)", "none")],
    "paging by last change": lambda n: [call(f"rows(last_updated_at=2026-01-01T{n // 60:02}:{n % 60:02}:00)")],
    "messages that a tool gave": lambda n: [call("oldest()", str(uuid(n))), call(f"trash(message_id={uuid(n)})")],
    "named items": lambda n: [call(f"invite(name={prose(n, 1 + n % 3)!r})", "Invitation sent")],
    "items by uuid": lambda n: [call(f"refund(order_id={uuid(n)})")],
    "ids that a tool gave": lambda n: [call("oldest()", str(uuid(n))), call(f"delete({uuid(n)})")],
    "a grid": lambda n: [call(f"paint(row={n // 32}, column={n % 32})")],
    "a long procedure": lambda n: [
        call(f"open(ticket={n})"),
        *(call(name, thought=prose(f"{name}{n}", 12)) for name in ("check", "sign", "save", "close", "list")),
        *(say(actor, "That ticket is done, so we can move on.") for actor in ("agent", "auditor", "boss")),
    ],
    "a test run after each edit": lambda n: [
        call(f"edit(app.py, {prose(n, 8)!r})", "File updated"),
        call("pytest", "1 failed, 30 passed", thought=prose(-n, 12)),
    ],
    "a falling number": lambda n: [call("train()", f"loss {1 / (n + 1):.6f}")],
    "a board of symbols": lambda n: [call("step()", f"{n:010b}".replace("0", ".").replace("1", "#"))],
    "a change deep in a long result": lambda n: [call("dump()", f"{'x ' * 3000}{word(n)}{' y' * 3000}")],
    "a user who asks again": lambda n: [say("user", "And now?", "user"), call("balance()", "40"), say("agent", DRAFT)],
    "a growing draft": lambda n: [
        say("writer", " ".join(f"Point {at} is covered." for at in range(max(0, n - 300), n + 1))),
        say("reviewer", "Keep going, there is more to cover."),
    ],
    "a draft that is rewritten": lambda n: [say("writer", prose(n)), say("reviewer", DEMANDS[n % 8])],
    "a supervisor's fixed prompt": lambda n: [
        say("boss", "Please take the next ticket from the queue."),
        say("worker", f"Ticket {n} is resolved."),
    ],
    "a supervisor's fixed prompt and a tool": lambda n: [say("boss", FORM), call(f"resolve({n})", actor="worker")],
    "forms": lambda n: [say("clerk", f"{FORM}: {word(n)}"), say("auditor", f"{word(n)} is approved")],
    "a small vocabulary": lambda n: [say("agent", prose(n, 12, vocabulary=40))],
    "a small vocabulary in tools": lambda n: [call(prose(n, 4, vocabulary=40), prose(-n, 30, vocabulary=40))],
    "another script": lambda n: [say("agent", f"正在处理{chr(0x4E00 + n)}号文件")],
}


@pytest.mark.parametrize("round_of", HEALTHY.values(), ids=HEALTHY)
def test_a_run_that_keeps_making_progress_is_never_stopped(round_of):
    assert run(round_of, rounds=1000) == (1000 * len(round_of(0)), None)


@pytest.mark.parametrize("name", ["job_status", "waiter"])
def test_a_polling_tool_or_actor_may_repeat_but_others_may_not(name):
    assert run(lambda _: [call("job_status(7)", "pending", actor="waiter")], polling=[name]) == (60, None)
    assert run(lambda _: [call("job_status_page(7)", "pending")], polling=[name])[0] == 4


def test_a_warning_comes_first_and_goes_with_progress():
    detector = LoopDetector()
    assert [(detector.observe(**call("ls")), bool(detector.warning)) for _ in range(3)][1:] == [
        (None, False),
        (None, True),
    ]
    detector.observe(**call("cat notes", DRAFT))
    assert detector.warning is None


def test_patience_multiplies_what_is_allowed():
    assert run(lambda _: [call("ls")], patience=2)[0] == 7


def test_mistakes_are_named():
    with pytest.raises(SetupError, match="did you mean 'message'"):
        LoopDetector().observe(actor="agent", kind="mesage")
    with pytest.raises(SetupError, match="patience: 0 is not above 0"):
        LoopDetector(patience=0)


@given(st.text(st.characters()), st.text(st.characters()), st.sampled_from(["tool", "message"]))
def test_any_step_that_repeats_from_the_start_is_stopped_at_the_fourth(action, observation, kind):
    assert run(lambda _: [call(action, observation) | {"kind": kind}])[0] == 4


@pytest.mark.timeout(30)
@pytest.mark.parametrize(
    "text", ["0" * 7000, "1" * 7000 + " 5s", "call_" * 1500 + " 1", "id_" * 2500 + " id 1"], ids=range(4)
)
def test_long_runs_of_one_character_are_read_in_linear_time(text):
    assert run(lambda number: [call(f"get {number}", text)], rounds=100) == (100, None)


def test_memory_stops_growing():
    detector, sizes = LoopDetector(), []
    tracemalloc.start()
    for number in range(20_000):
        detector.observe(actor=f"agent {number}", action=f"page {number}", observation=f"row {number} of many")
        if number % 1000 == 0:
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(sizes[11:]) < 1.3 * max(sizes[:11]) < 5_000_000
