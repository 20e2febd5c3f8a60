"""Each test runs a process of its own, since LangSmith reads its variables once and sends from a background thread."""

import json
import os
import subprocess
import sys
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from brakes.testing import Reply
from tests.agents import AGE, found
from tests.traces.helpers import STUBBORN, lines

SOURCE = """
from contextlib import suppress
from langchain_core.tracers.langchain import wait_for_all_tracers
from brakes import InputError
from brakes.replay import load_fixture, replay
from tests.agents import *
{}
wait_for_all_tracers()
"""


@pytest.fixture
def langsmith():
    """Runs source against a mock of LangSmith, and returns every request's body and the runs that they describe."""
    bodies, runs = [], {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            bodies.append(self.path.encode())
            self.reply({"batch_ingest_config": {"use_multipart_endpoint": True} | dict.fromkeys(LIMITS, 10_000_000)})

        def do_POST(self):
            bodies.append(body := self.rfile.read(int(self.headers["Content-Length"])))
            for part in message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body).walk():
                if name := part.get_param("name", header="content-disposition"):
                    _, run_id, *field = name.split(".")
                    content = json.loads(part.get_payload(decode=True))
                    runs.setdefault(run_id, {}).update({field[0]: content} if field else content)
            self.reply({})

        def reply(self, content):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()

        def run(source, **variables):
            settings = {"ENDPOINT": f"http://127.0.0.1:{mock.server_port}", "API_KEY": "key", **variables}
            environment = os.environ | {f"LANGSMITH_{name}": value for name, value in settings.items()}
            command = [sys.executable, "-c", SOURCE.format(source)]
            subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True)
            return b"".join(bodies), list(runs.values())

        yield run
        mock.shutdown()


LIMITS = (
    "size_limit",
    "size_limit_bytes",
    "scale_up_qsize_trigger",
    "scale_up_nthreads_limit",
    "scale_down_nempty_trigger",
)


def test_a_run_carries_its_id_stop_reason_and_usage_and_its_replay_is_not_sent(server, langsmith):
    billing = server(STUBBORN)

    sent, runs = langsmith("replay(load_fixture(review(case()).run_id))", TRACING="true")

    [root] = [run for run in runs if not run.get("parent_run_id")]
    metadata = root["extra"]["metadata"]
    assert (metadata["brakes_run_id"], metadata["brakes_stop"]) == (lines("runs")[0]["run_id"], "loop")
    assert (metadata["brakes_usage"]["calls"], metadata["brakes_usage"]["tokens"]) == (3, billing.bill.tokens)
    assert b"brother" in sent


def test_nothing_is_sent_unless_tracing_is_on(server, langsmith):
    server(STUBBORN)

    assert langsmith("review(case())") == (b"", [])


def test_hiding_inputs_and_outputs_keeps_case_text_out_of_metadata_and_errors(server, langsmith):
    echo = json.dumps({"error": {"message": "Cannot process: My brother earns"}}).encode()
    server(
        [*STUBBORN, *[found(AGE | {"My brother": 1})] * 3, found(escalate="My brother"), Reply(status=400, body=echo)]
    )
    source = """
for _ in range(4):
    review(case())
with suppress(InputError):
    review(case({"age": "ask my brother"}))
"""

    sent, runs = langsmith(source, TRACING="true", HIDE_INPUTS="true", HIDE_OUTPUTS="true")

    assert len([run for run in runs if not run.get("parent_run_id")]) == 5
    assert [run for run in runs if "brother" in json.dumps(run)] == []
    assert b"34 years" not in sent
