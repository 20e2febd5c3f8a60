"""Tell the user's system that a case was escalated, at most once."""

import asyncio
import hashlib
from concurrent.futures import ThreadPoolExecutor

import httpx

from brakes.guard import NotDone, OutcomeUnknown, effectful
from brakes.schemas.decision import Decision
from brakes.schemas.work import Brief

SECONDS = 5


def post_escalation(url: str, brief: Brief, decision: Decision) -> str:
    """Posts ids and the reason, but nothing from the case. Returns a note on how it went."""
    # The key is the case's content and not the run, so a case that is run again after a crash is not posted again.
    content = (
        url,
        decision.policy_version,
        decision.id,
        decision.documents_version,
        [str(each) for each in brief.given],
    )
    key = hashlib.sha256(ascii(content).encode()).hexdigest()
    body = decision.model_dump_json(
        include={
            "id": True,
            "outcome": True,
            "run_id": True,
            "policy": True,
            "stop": {"reason", "message", "used", "allowed"},
        }
    )

    @effectful(key=["key"])
    def escalation_webhook(key: str) -> str:
        # On its own loop, the time limit covers the whole exchange. A client's timeout covers each read.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, asyncio.wait_for(_post(url, key, body), SECONDS)).result()
        return decision.run_id

    try:
        posted_by = escalation_webhook(key)
    except NotDone as error:
        return f"The escalation was not posted to the webhook: {error}."
    except OutcomeUnknown:
        return "The webhook did not confirm the escalation. Its outcome is unknown, so it is not sent again."
    return "The escalation was posted to the webhook" + (
        "." if posted_by == decision.run_id else f" by run {posted_by}."
    )


async def _post(url: str, key: str, body: str) -> None:
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    # The client's errors are not passed on, because they hold the URL.
    try:
        async with (
            httpx.AsyncClient() as client,
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            status = response.status_code
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise NotDone("it could not be reached") from None
    except httpx.HTTPError as error:
        raise ConnectionError(type(error).__name__) from None
    if status >= 500:
        raise ConnectionError(f"HTTP {status}")
    if status >= 300:
        raise NotDone(f"it answered HTTP {status}")
