"""A limit on requests in any stretch of time, across processes."""

import json
import time

import sqlalchemy as sa
from pydantic import Field

from brakes.guard.calls import Call
from brakes.guard.events import Charge
from brakes.guard.gates.shared import SharedLimit, transact
from brakes.storage.guard_tables import RATES, rate_turns

_in_bucket = rate_turns.c.bucket == sa.bindparam("bucket")
_is_this_call = rate_turns.c.call == sa.bindparam("call")
_release = rate_turns.delete().where(_in_bucket, _is_this_call)
_expire = rate_turns.delete().where(_in_bucket, rate_turns.c.expires <= sa.bindparam("now"))
_taken = sa.select(sa.func.count(), sa.func.min(rate_turns.c.expires)).where(_in_bucket)


class RateLimit(SharedLimit):
    """At most `calls` model requests start in any `seconds`. The others wait, inside their run's deadline."""

    calls: int = Field(ge=1)
    seconds: float = Field(default=60, gt=0)

    def _admit(self, call: Call) -> float | None:
        turn = self._turn(call)

        def take(connection: sa.Connection) -> float | None:
            now = time.time()
            connection.execute(_release, turn)
            connection.execute(_expire, turn | {"now": now})
            taken, first_expiry = connection.execute(_taken, turn).one()
            if taken >= self.calls:
                return float(first_expiry - now)
            connection.execute(rate_turns.insert(), turn | {"expires": now + self.seconds})
            return None

        return transact(RATES, call, take, lock=turn["bucket"])

    def _settle(self, call: Call, charge: Charge) -> None:
        if not charge.sent:
            turn = self._turn(call)
            transact(RATES, call, lambda connection: connection.execute(_release, turn))

    def _turn(self, call: Call) -> dict[str, str]:
        return {"bucket": json.dumps([self.name, self._user(call), float(self.seconds)]), "call": call.id}
