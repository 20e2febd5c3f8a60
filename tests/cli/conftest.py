import json

import pytest
from click.testing import CliRunner

from brakes.cli import main
from tests.agents import POLICY


@pytest.fixture
def brakes(tmp_path, monkeypatch):
    """Runs the command line in a folder that holds policy.yaml."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "policy.yaml").write_text(json.dumps(POLICY))
    return lambda *arguments, input=None: CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
