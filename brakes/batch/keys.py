"""Names for results, made from everything that could change them."""

import hashlib
import os
import secrets
from datetime import date
from functools import cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from brakes.models.names import is_hosted
from brakes.nodes.setup import Setup
from brakes.schemas.context import Context
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief

_DECIDING_PACKAGES = ("graph", "models", "nodes", "rules", "schemas")


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


@cache
def code_version() -> str:
    """Changes with the code and the prompts that decide a case."""
    root = Path(__file__).parent.parent
    paths = sorted(path for package in _DECIDING_PACKAGES for path in (root / package).rglob("*"))
    return digest(*(path.read_text(encoding="utf-8") for path in paths if path.suffix in (".py", ".md")))[:12]


class Keys:
    def __init__(self, policy: Policy, context: Context, setup: Setup, today: date, fresh: bool) -> None:
        # A local server answers to any name with whichever model it has loaded.
        hosted = is_hosted(context.model or "")
        server = hosted and (os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE"))
        self.setting = digest(policy.version, context.model_dump_json(), server, setup.version, code_version())
        self._has_lookups = bool(setup.lookups)
        self._batch = digest(self.setting, today, fresh and secrets.token_hex())

    def result(self, brief: Brief) -> str:
        """Leaves out columns that nothing reads, and today's date, so that yesterday's work is still found."""
        case = brief.case
        facts = sorted((each.fact, str(each.value)) for each in brief.given)
        return digest(
            self.setting,
            case.id,
            case.as_of,
            facts,
            case.documents_version,
            case.unread,
            self._has_lookups and case.fields,
        )

    def run_id(self, number: int, content: bytes) -> str:
        """For a row that needs no graph. A repeated batch gives it the same id, so it is recorded once.

        The ids of a batch ascend, which keeps the index that they are added to fast however large it grows.
        """
        return f"{self._batch[:10]}{number:08x}{xxh3_64_hexdigest(content)[:14]}"

    def variant(self, run_id: str, *differences: object) -> str:
        """The id of another result for the same row."""
        return run_id[:-14] + digest(run_id, *differences)[:14]
