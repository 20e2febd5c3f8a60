import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from brakes import load_policy
from brakes.cli import main
from brakes.desk import people, uploads
from brakes.desk.office import Office
from brakes.desk.web.app import create_app
from brakes.schemas.context import Context
from tests.agents import MODEL, POLICY


@pytest.fixture(autouse=True)
def brakes(tmp_path, monkeypatch):
    """Runs the command line in a folder that holds policy.yaml, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    Path("policy.yaml").write_text(json.dumps(POLICY))
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False).stdout


class Visitor:
    """A signed-in person whose browser runs no script."""

    def __init__(self, app, name, is_owner=False):
        self.app, self.client, self.office = app, app.test_client(), app.config["OFFICE"]
        self.link = f"/in/{people.invite(self.office.name, name, is_owner=is_owner)}"
        self.open(self.link)

    def open(self, path):
        return self._see(self.client.get(path, follow_redirects=True))

    def open_case(self, words):
        return self.open(self.open(f"/?tab=all&q={words}").page.css_first("a.whole").attributes["href"])

    def send(self, form, **filled):
        """Fills in the first form that holds what the selector `form` finds."""
        found = self.page.css_first(f"form:has({form})")
        hidden = {each.attributes["name"]: each.attributes["value"] for each in found.css("input[type=hidden]")}
        path = found.attributes.get("action") or self.response.request.path
        return self._see(self.client.post(path, data=hidden | filled, follow_redirects=True))

    def answer(self, fact, **filled):
        return self.send(f'[name=fact][value="{fact}"]', **filled)

    def upload(self, files, **filled):
        self.open("/add").send(".drop", files=as_sent(files), **filled)
        uploads.review_waiting(self.office)
        return self.open(self.response.request.path) if self.response.status_code == 200 else self

    def texts(self, selector):
        return [" ".join(each.text().split()) for each in self.page.css(selector)]

    @property
    def text(self):
        return self.texts("body")[0]

    def _see(self, response):
        self.response, self.page = response, LexborHTMLParser(response.get_data().decode(errors="replace"))
        response.close()
        return self


def as_sent(files):
    return [(io.BytesIO(each.encode() if isinstance(each, str) else each), name) for name, each in files.items()]


@pytest.fixture
def open_desk():
    def start(url="http://localhost"):
        return Visitor(create_app(Office(load_policy("policy.yaml"), Context(model=MODEL)), url), "Dana", True)

    return start


@pytest.fixture
def dana(open_desk):
    return open_desk()
