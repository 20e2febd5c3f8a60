from pathlib import Path

import pytest

from brakes import Policy
from brakes.files import BadRow, Notice, Reading, Row, read_cases

POLICY = Policy.model_validate(
    {
        "name": "loan",
        "facts": {
            "age": {"type": "integer", "question": "How old is the applicant?", "unit": "years"},
            "annual_income": {"type": "money", "question": "What is the income?", "aliases": ["salary"]},
            "missed_payment": {"type": "boolean", "question": "Was a payment missed?"},
            "started": {"type": "date", "question": "When did the job start?"},
            "debt_share": {"type": "number", "question": "How much goes on debt?", "unit": "percent"},
        },
        "criteria": {"adult": "age >= 21", "earns_enough": "annual_income >= 40000"},
    }
)


class Read:
    def __init__(self, *paths, **options):
        cases = read_cases(paths, POLICY, Reading(**options))
        self.estimate = cases.estimate
        self.items = list(cases)
        self.rows = [item for item in self.items if isinstance(item, Row)]
        self.bad = [str(item) for item in self.items if isinstance(item, BadRow)]
        self.notices = [str(item) for item in self.items if isinstance(item, Notice)]
        self.fields = {row.id: row.case.fields for row in self.rows}
        self.unread = {each.name: each.unread for row in self.rows for each in row.case.documents if each.unread}
        self.texts = {row.id: {each.name: each.text for each in row.case.documents} for row in self.rows}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def policy():
    return POLICY


@pytest.fixture
def read():
    return Read


@pytest.fixture
def save():
    def save(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def document(save):
    def document(name, content):
        path = save(f"ann/{name}", content)
        save("ann/case.json", "{}")
        [row] = Read("ann").items
        path.unlink()
        assert isinstance(row, Row), row
        [only] = row.case.documents
        return only

    return document
