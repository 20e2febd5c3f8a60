import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from langgraph_sdk import get_sync_client

from tests.agents import MODEL, POLICY, case, honest


@pytest.fixture
def studio(server, tmp_path):
    server(honest)
    shutil.copy(Path(__file__).parents[2] / "langgraph.json", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path / "studio.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)],
            cwd=tmp_path,
            env=os.environ | {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while not (f"127.0.0.1:{port}" in log.read_text() and "started up" in log.read_text() and listening(port)):
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        with get_sync_client(url=f"http://127.0.0.1:{port}") as client:
            yield client
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_studio_draws_the_graph_and_runs_several_cases_on_one_thread(studio):
    [assistant] = studio.assistants.search()
    drawn = studio.assistants.get_graph(assistant["assistant_id"])
    assert {(edge["source"], edge["target"]) for edge in drawn["edges"]} == {
        ("__start__", "research"),
        *(("research", node) for node in ("research", "rules", "finisher")),
        *(("rules", node) for node in ("research", "validator", "finisher")),
        *(("validator", node) for node in ("research", "validator", "finisher")),
        ("finisher", "__end__"),
    }
    schemas = studio.assistants.get_schemas(assistant["assistant_id"])
    assert schemas["input_schema"]["required"] == ["policy", "case"]
    assert "budget" in schemas["context_schema"]["properties"]

    thread = studio.threads.create()["thread_id"]

    def run(case, **context):
        given = {"policy": POLICY, "case": case}
        return studio.runs.wait(thread, "brakes", input=given, context={"model": MODEL} | context)

    first = run(case())["decision"]
    stopped = run(case(), budget={"calls": 1})["decision"]
    with pytest.raises(Exception, match="InputError"):
        run({"feilds": {}})
    empty = run({"id": "b2"})["decision"]
    assert (first["outcome"], len(first["evidence"]), first["used"]["calls"]) == ("eligible", 3, 2)
    assert (stopped["outcome"], stopped["stop"]["reason"], stopped["evidence"]) == ("escalated", "calls", [])
    assert (empty["outcome"], empty["facts"], empty["stop"], empty["used"]["calls"]) == ("needs_input", [], None, 0)

    assert run({"id": "c3"}, ask=True)["__interrupt__"][0]["value"]["id"] == "c3"
    answered = studio.runs.wait(thread, "brakes", command={"resume": {"age": 19}})["decision"]
    assert (answered["id"], answered["outcome"]) == ("c3", "ineligible")
