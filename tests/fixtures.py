"""Real servers that tests share."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from brakes.testing import BillingServer


@pytest.fixture
def server(monkeypatch):
    """Starts a BillingServer with the given arguments, and points OpenAI clients at it."""
    with ExitStack() as stack:

        def start(*args, **options):
            started = stack.enter_context(BillingServer(*args, **options))
            monkeypatch.setenv("OPENAI_BASE_URL", started.url)
            monkeypatch.setenv("OPENAI_API_KEY", "test-key")
            return started

        yield start


class Postgres:
    """A Postgres cluster of our own on a free loopback port. `url` names the current test's database."""

    def __init__(self, binaries, folder):
        self.binaries, self.folder = binaries, folder
        # Postgres refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.running = False
        self.url = ""
        self._run("initdb", "-D", "data", "-U", "brakes", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def start(self):
        if not self.running:
            options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off -c max_connections=200"
            self._run("pg_ctl", "start", "-D", "data", "-w", "-l", "log", "-o", options)
            self.running = True

    def stop(self, mode="fast"):
        """Mode `immediate` is a crash."""
        if self.running:
            self._run("pg_ctl", "stop", "-D", "data", "-w", "-m", mode)
            self.running = False

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "brakes", name)
        self.url = f"postgresql://brakes@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *args):
        done = subprocess.run(
            [self.binaries / program, *args], cwd=self.folder, user=self.user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="session")
def postgres_cluster():
    search = os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]])
    pg_ctl = shutil.which("pg_ctl", path=search)
    if pg_ctl is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Postgres is not installed.")
    # Not under pytest's own temporary folder, which another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="brakes-postgres-") as folder:
        cluster = Postgres(Path(pg_ctl).resolve().parent, folder)
        yield cluster
        cluster.stop("immediate")


@pytest.fixture
def postgres(postgres_cluster, monkeypatch):
    """A running Postgres with a fresh database, which BRAKES_DATABASE_URL names."""
    postgres_cluster.start()
    postgres_cluster.new_database()
    monkeypatch.setenv("BRAKES_DATABASE_URL", postgres_cluster.url)
    return postgres_cluster


@pytest.fixture(params=["sqlite", "postgres"])
def each_database(request):
    """Runs a test once on the default SQLite file and once on Postgres."""
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    return request.param


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened
