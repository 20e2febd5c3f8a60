"""Names for results, made from everything that could change them."""

import hashlib
import secrets
from datetime import date
from functools import cache
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from brakes.models.names import is_hosted, server_of
from brakes.nodes.support.setup import Setup
from brakes.redaction import Redactor
from brakes.schemas.context import Context
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief
from brakes.storage.keys import follow_up_key

_SCATTERED = 2_048
_DECIDING_PACKAGES = ("connectors", "graph", "models", "nodes", "rules", "schemas", "text")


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
        server = is_hosted(model := context.model or "") and server_of(model)
        self.setting = digest(policy.version, context.model_dump_json(), server, setup.version, code_version())
        self._has_lookups = bool(setup.lookups)
        self._block, self._start = 0, ""
        self._seed = int(digest(self.setting, today, fresh and secrets.token_hex())[:15], 16)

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
            case.told and case.told.model_dump_json(),
            self._has_lookups and case.fields,
        )

    def run_id(self, number: int, content: bytes) -> str:
        """For a row that needs no graph. A repeated batch gives it the same id, so it is recorded once.

        Eight characters tell a batch's rows apart. Far into a long table, neighbours share the first six of them,
        since ids that are all scattered over the index take a tenth longer to store.
        """
        own = xxh3_128_hexdigest(content, seed=self._seed + number)
        if number < _SCATTERED:
            return own
        block, place = divmod(number, 256)
        if block != self._block:
            self._block, self._start = block, own[:6]
        return f"{self._start}{place:02x}{own[8:]}"

    def variant(self, run_id: str, *differences: object) -> str:
        """The id of another result for the same row."""
        return digest(run_id, *differences)


def key_of_follow_up(brief: Brief, redact: Redactor) -> str:
    """For the decision that followed what a person told the case. They saw its documents as the trace had them."""
    case = brief.case
    masked = tuple(each.model_copy(update={"text": redact.text(each.text)}) for each in case.documents)
    doubts = [*case.unread, *(case.told.notes if case.told else ())]
    doubts += [each.model_dump_json() for each in case.answers if not each.holds]
    doubts += [case.told.override.model_dump_json()] if case.told and case.told.override else []
    given = [(each.fact, each.value) for each in brief.given]
    version = case.model_copy(update={"documents": masked}).documents_version
    return follow_up_key(brief.policy.version, case.id, given, version, doubts)
