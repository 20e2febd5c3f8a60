"""What a state says, apart from its counters and ids."""

from xxhash import xxh3_64_hexdigest


def fingerprint(state: object) -> str:
    return xxh3_64_hexdigest(repr(state).encode(errors="replace"))
