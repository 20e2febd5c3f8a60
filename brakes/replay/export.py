"""Turns a fixture into files that pytest runs."""

import re
from pathlib import Path

from brakes.errors import InputError
from brakes.files.results.drafts import create_private
from brakes.replay.fixture import Fixture

_TEST = '''"""Written by `brakes export`. It needs no model, key or network."""

from pathlib import Path

from brakes.files.results.drafts import create_private
from brakes.replay import read_fixture, replay


def test_{name}():
    replayed = replay(read_fixture(Path(__file__).with_name("{name}.json")))

    assert replayed.difference is None, str(replayed.difference)
    assert replayed.decision.outcome == "{outcome}"
'''


def export(fixture: Fixture, folder: Path, name: str) -> tuple[Path, Path]:
    """Write NAME.json and test_NAME.py, over neither of them, and return their paths."""
    name = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60] or "run"
    data, test = folder / f"{name}.json", folder / f"test_{name}.py"
    source = _TEST.format(name=name, outcome=fixture.decision.outcome)
    if stop := fixture.decision.stop:
        source += f'    assert replayed.decision.stop.reason == "{stop.reason}"\n'
    for path in (data, test):
        if path.exists():
            raise InputError(f"{path}: already exists; give another --name")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with create_private(data) as file:
            file.write(fixture.to_json().encode())
        test.write_text(source, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    return data, test
