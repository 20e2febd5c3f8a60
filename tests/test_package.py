"""The built package does the job away from this source tree."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.agents import LETTER, MODEL, honest

ROOT = Path(__file__).parent.parent


def test_the_wheel_works_in_a_folder_that_holds_the_users_own_modules(server, tmp_path):
    server(honest)
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed := tmp_path / "installed")
    for name in ("rules", "schemas", "graph", "nodes", "models"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('a module of the user was imported')")
    (tmp_path / "letter.txt").write_text(LETTER)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import brakes; print(brakes.__file__)").startswith(str(installed))
    python("-m", "brakes", "init", "demo")
    decision = json.loads(python("-m", "brakes", "review", "demo/policy.yaml", "letter.txt", "-m", MODEL, "--json"))
    assert decision["outcome"] == "eligible"
    python("-m", "brakes", "show", "last", "--html", "run.html")
    assert "I earn $48k a year." in (tmp_path / "run.html").read_text()


def test_slim_is_the_same_source_with_some_of_the_same_requirements(tmp_path):
    full, slim = (tomllib.loads((path / "pyproject.toml").read_text())["project"] for path in (ROOT, ROOT / "slim"))
    assert slim["version"] == full["version"]
    assert set(slim["dependencies"]) < set(full["dependencies"])
    [wheel] = WheelBuilder(str(ROOT / "slim")).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert archive.read("brakes/guard/calls.py") == (ROOT / "brakes/guard/calls.py").read_bytes()
