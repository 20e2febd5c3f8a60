"""Setting a model up, from a hub on loopback that holds a tiny Flan-T5 in two shards."""

import hashlib
import io
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save
from sentencepiece import SentencePieceTrainer

LAST_SHARD = "model-2.safetensors"
ASK = """
import time
from brakes.errors import SetupError
from brakes.models.embedded.engine import Engine
from brakes.models.embedded.prompts import Prompt
from brakes.models.embedded.download import model_folder
try:
    engine = Engine(model_folder("google/flan-t5-xl"))
    print(len(engine.run([Prompt("yes")], time.sleep)), "answer")
except SetupError as error:
    print(error)
"""


@pytest.fixture(scope="module")
def files():
    shapes = {"shared": (32, 16), "lm_head": (32, 16)}
    for side, kinds in (("encoder", ["SelfAttention"]), ("decoder", ["SelfAttention", "EncDecAttention"])):
        layer = f"{side}.block.0.layer"
        shapes |= {f"{side}.final_layer_norm": (16,), f"{layer}.0.SelfAttention.relative_attention_bias": (32, 2)}
        shapes |= {f"{layer}.{at}.layer_norm": (16,) for at in range(len(kinds) + 1)}
        shapes |= {f"{layer}.{at}.{kind}.{part}": (16, 16) for at, kind in enumerate(kinds) for part in "qkvo"}
        shapes |= {f"{layer}.{len(kinds)}.DenseReluDense.{part}": (16, 16) for part in ("wi_0", "wi_1", "wo")}
    random = np.random.default_rng(0)
    tensors = {f"{name}.weight": random.normal(size=shape).astype("float32") for name, shape in shapes.items()}
    shard_of = {name: f"model-{at % 2 + 1}.safetensors" for at, name in enumerate(tensors)}
    pieces = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(["yes no"]),
        model_writer=pieces,
        model_type="char",
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        minloglevel=2,
    )
    config = {"num_layers": 1, "num_decoder_layers": 1, "num_heads": 2, "vocab_size": 32}
    return {
        "config.json": json.dumps(config).encode(),
        "spiece.model": pieces.getvalue(),
        "model.safetensors.index.json": json.dumps({"weight_map": shard_of}).encode(),
    } | {
        shard: save({name: tensors[name] for name in tensors if shard_of[name] == shard}) for shard in shard_of.values()
    }


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rsplit("/", 1)[-1]
        self.server.requests.append((self.command, name))
        self.server.paths.append(self.path)
        body = b"" if any(each in self.path for each in self.server.withheld) else self.server.files.get(name, b"")
        self.send_response(200 if body else 404)
        self.send_header("X-Repo-Commit", next((each for each in self.path.split("/") if len(each) == 40), "a" * 40))
        self.send_header(*(("ETag", hashlib.sha256(body).hexdigest()) if body else ("X-Error-Code", "EntryNotFound")))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        if self.path.endswith(LAST_SHARD):
            self.server.reached.set()
            self.server.flowing.wait()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(files):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.requests = dict(files), []
    server.paths, server.withheld = [], []
    server.reached, server.flowing = threading.Event(), threading.Event()
    server.flowing.set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.flowing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def start(hub, tmp_path):
    def start(program=ASK):
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "BRAKES_CACHE": str(tmp_path / "cache"),
        }
        pipe = subprocess.PIPE
        return subprocess.Popen([sys.executable, "-c", program], env=env, stdout=pipe, stderr=pipe, text=True)

    return start


def test_two_first_runs_download_once_and_a_later_run_makes_no_request(hub, start, tmp_path):
    outputs = [process.communicate() for process in (start(), start())]
    assert [out for out, _ in outputs] == ["1 answer\n"] * 2
    assert any("100%" in err for _, err in outputs)
    assert hub.requests.count(("GET", LAST_SHARD)) == 1
    assert not list(tmp_path.rglob("*.safetensors"))

    hub.requests.clear()
    assert start().communicate() == ("1 answer\n", "")
    assert hub.requests == []


def test_a_run_that_was_killed_in_mid_download_is_taken_up(hub, start):
    hub.flowing.clear()
    with start() as process:
        assert hub.reached.wait(120)
        process.kill()
    hub.flowing.set()
    assert start().communicate()[0] == "1 answer\n"
    assert hub.requests.count(("GET", "model-1.safetensors")) == 1


def test_a_damaged_download_is_not_kept(hub, start, files):
    hub.files[LAST_SHARD] = b"not weights"
    assert "is damaged" in start().communicate()[0]
    hub.files = files
    assert start().communicate()[0] == "1 answer\n"


def test_a_hub_without_the_model_is_one_clear_line(hub, start):
    hub.files = {}
    [line] = start().communicate()[0].splitlines()
    assert line.startswith("cannot download google/flan-t5-xl from the Hugging Face hub")


CHOOSE = """
from brakes.models.embedded.loading import available
from brakes.models.names import DEFAULT_MODEL, STAND_IN
print(available(DEFAULT_MODEL, STAND_IN))
"""


def test_the_default_model_is_fetched_at_its_pinned_revision(hub, start):
    assert start(CHOOSE).communicate()[0] == "google/flan-t5-large\n"
    assert {path.split("/")[4] for path in hub.paths if "/resolve/" in path} == {
        "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a"
    }


def test_a_hub_that_withholds_the_default_gives_the_smaller_model_and_says_so(hub, start):
    hub.withheld = ["flan-t5-large"]
    out, err = start(CHOOSE).communicate()
    assert out == "google/flan-t5-base\n"
    assert "did not give google/flan-t5-large, so Brakes reads with google/flan-t5-base" in err
