"""Seeds that depend on what a thing is, never on when or where it runs."""

import hashlib


def derive_seed(seed: int, *identity: str | int) -> int:
    """A seed for the thing named by `identity`. It has 48 bits, which spreadsheets and JSON keep whole."""
    name = "/".join(map(str, (seed, *identity)))
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=6).digest())
