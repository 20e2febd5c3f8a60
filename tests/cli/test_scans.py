"""A picture is read once, and what was read is deleted with its case."""

import json
from pathlib import Path

import pytest

from brakes.files.scans import ocr
from brakes.storage.database import home
from tests.agents import MODEL, trusting
from tests.files.makers import picture


@pytest.fixture
def pictures_read(brakes, server, monkeypatch):
    server(trusting())
    picture("I work at Quillfeather.").save("ann.png")
    read_picture, read = ocr.read_picture, []
    monkeypatch.setattr(ocr, "read_picture", lambda grey: read.append(grey) or read_picture(grey))

    def review(*options):
        read.clear()
        result = brakes("review", "policy.yaml", "ann.png", "-m", MODEL, "--local", "--json", *options)
        return len(read), json.loads(result.stdout)["documents_version"]

    return review


def test_a_second_review_reads_no_picture_unless_it_is_fresh_or_has_changed(each_database, pictures_read):
    count, version = pictures_read()
    assert (count, pictures_read(), pictures_read("--fresh")) == (1, (0, version), (1, version))
    picture("I work at Harbour Foods.").save("ann.png")
    assert pictures_read()[0] == 1


def test_prune_deletes_what_was_read_and_no_payloads_stores_none(brakes, pictures_read, monkeypatch):
    def is_stored():
        return any(b"Quillfeather" in path.read_bytes() for path in Path(home()).iterdir())

    pictures_read()
    assert is_stored()
    brakes("prune", "--case", "ann")
    monkeypatch.setenv("BRAKES_TRACES", "no-payloads")
    assert (pictures_read()[0], is_stored()) == (1, False)
