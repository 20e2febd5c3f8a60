"""Caps on what many runs may spend together."""

import json
import random
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal, Self

import sqlalchemy as sa
from pydantic import Field, PrivateAttr, model_validator

from brakes.guard.calls import Call
from brakes.guard.events import Charge
from brakes.guard.gates import ledger
from brakes.guard.gates.ledger import Amount
from brakes.guard.gates.shared import SharedLimit, transact
from brakes.guard.stop import Stop
from brakes.storage.database import open_database
from brakes.storage.guard_tables import LEDGER

_PERIOD_FORMATS = {"day": "%Y-%m-%d", "month": "%Y-%m", "total": "total"}


@dataclass(frozen=True)
class Spending:
    """An account's balance in the current period."""

    tokens: int
    usd: Decimal | None  # None when a model that was called has no price
    reserved_tokens: int  # held by calls that are running now
    reserved_usd: Decimal


class SpendCap(SharedLimit):
    """A cap across runs, processes and crashes. The ledger stores only spending, so a cap can be raised at any time."""

    usd: Decimal | None = Field(default=None, ge=0, le=10**9)
    tokens: int | None = Field(default=None, ge=0)
    period: Literal["day", "month", "total"] = Field(default="total", description="Days and months are in UTC.")
    # A call's account is fixed when it is admitted, as it may settle after midnight.
    _accounts: dict[str, str] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _caps_something(self) -> Self:
        if self.usd is None and self.tokens is None:
            raise ValueError("set usd, tokens or both")
        return self

    def spent(self, user: str = "") -> Spending:
        """What has been spent under this cap, by `user` if it counts users apart."""
        with open_database(LEDGER).read() as connection:
            spent, running = ledger.balance(connection, self._account(str(user)))
        return Spending(spent.tokens, None if spent.unpriced_calls else spent.usd, running.tokens, running.usd)

    def _admit(self, call: Call) -> Stop | float | None:
        account = self._account(self._user(call))
        verdict = transact(LEDGER, call, lambda connection: self._reserve(connection, account, call), lock=account)
        if verdict is None:
            self._accounts[call.id] = account
            ledger.heartbeat.add(call.id)
        return verdict

    def _reserve(self, connection: sa.Connection, account: str, call: Call) -> Stop | float | None:
        # An earlier reservation of this call is a commit that went unheard, or another cap on the same account.
        ledger.release(connection, account, call.id)
        spent, running = ledger.balance(connection, account)
        tokens_left = None if self.tokens is None else self.tokens - spent.tokens
        usd_left = None if self.usd is None else self.usd.quantize(ledger.NANO, "ROUND_DOWN") - spent.usd
        if not call.fit(tokens=tokens_left, usd=usd_left):
            return Stop(reason="ledger", message=self._refusal(spent, call))
        worst = Amount.of(call.tokens, call.usd)
        if (tokens_left is not None and worst.tokens + running.tokens > tokens_left) or (
            usd_left is not None and worst.usd + running.usd > usd_left
        ):
            return random.SystemRandom().uniform(0.02, 0.2)
        ledger.reserve(connection, account, call.id, worst)
        return None

    def _settle(self, call: Call, charge: Charge) -> None:
        account = self._accounts.pop(call.id)
        if charge.tokens > call.tokens:
            cause = f"model {call.model!r} billed {charge.tokens} tokens where {call.tokens} were allowed"
            call.meter.halt("ledger", f"The spend cap {self.name!r} cannot be held: {cause}.", node=call.node)
        real = Amount.of(charge.tokens, charge.usd) if charge.sent else Amount()
        try:
            transact(LEDGER, call, lambda connection: ledger.settle(connection, account, call.id, real))
        finally:
            ledger.heartbeat.discard(call.id)

    def _account(self, user: str) -> str:
        return json.dumps([self.name, user, datetime.now(UTC).strftime(_PERIOD_FORMATS[self.period])])

    def _refusal(self, spent: Amount, call: Call) -> str:
        used = [] if self.usd is None else [f"${spent.usd:f} of ${self.usd:f}"]
        used += [] if self.tokens is None else [f"{spent.tokens:,} of {self.tokens:,} tokens"]
        whose = " for this user" if self.per else ""
        when = {"day": "today", "month": "this month", "total": "in total"}[self.period]
        left = {"usd": self.usd and self.usd - spent.usd, "tokens": self.tokens and self.tokens - spent.tokens}
        needs = "; ".join(call.shortfall(limit, amount) for limit, amount in left.items() if amount is not None)
        return (
            f"The spend cap {self.name!r} has no room for another call{whose}: {' and '.join(used)} spent {when}. "
            f"Raise it to go on: {needs}."
        )
