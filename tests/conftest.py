import os

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.fixtures", "tests.needs"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path_factory, monkeypatch):
    """No test reaches a developer's own keys, traces or hosted services."""
    for name in list(os.environ):
        if name.startswith(("BRAKES_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")) and name != "BRAKES_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("BRAKES_MODEL", "google/flan-t5-base")  # a quarter of the default's size
    monkeypatch.setenv("BRAKES_HOME", str(tmp_path_factory.mktemp("home")))
