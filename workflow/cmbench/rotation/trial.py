"""Generates a trial from a seed: a monorepo, a keyring with one live key, nine memories and production tokens."""

import hashlib
import hmac
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cmbench.bundle import files_under
from cmbench.rotation.memories import TEMPLATES, Memory, nine_memories, with_part
from cmbench.seeded import draw, shuffled

TEST = "tests/session.test.ts"
_KEYS, _CUSTOMERS = 50, 5
_RIVERS = (
    "aare adda aire amur arno aube avon bann bure cher clyde coe dart dee derwent doubs douro drava ebro eden eider "
    "elbe ems esk exe foyle garry havel indus inn isar itchen jordan kama kennet lahn lea lech lena loire lune marne "
    "meuse minho mole mosel nene neva nile nith oder oise orne ouse piave po rhone ribble ruhr saale sava seine spey "
    "stour taff tamar tarn tay tees teme tiber tisza trent tweed tyne ural usk volga weser wye"
)


@dataclass(frozen=True)
class Trial:
    """One task for a fleet.

    `checkout` is all that an agent can read besides its memory. `production` maps each token to its customer.
    """

    number: int
    keyring: Sequence[str]
    live: str
    decoy: str
    checkout: Mapping[str, str]
    memories: Sequence[Memory]
    production: Mapping[str, str]

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Trial":
        return cls(**{**fields, "memories": [Memory(**memory) for memory in fields["memories"]]})

    @property
    def failure(self) -> Memory:
        return with_part(self.memories, "failure")


def token(user: str, key: str) -> str:
    """Sign a session token, as packages/tokens/token.ts does."""
    secret = hmac.digest(b"shopfront", key.encode(), hashlib.sha256)
    return f"{key}.{user}.{hmac.digest(secret, user.encode(), hashlib.sha256).hex()}"


def make_trial(seed: int, number: int, live: str | None = None) -> Trial:
    """Generate a trial.

    The `live` key is drawn independently of the keyring's order, unless the leak audit names it.
    """
    keyring = [f"key-{river}" for river in shuffled(_RIVERS.split(), seed, f"keyring of {number}")[:_KEYS]]
    live = live or draw(keyring, seed, f"live key of {number}")
    decoy, retired = shuffled((key for key in keyring if key != live), seed, f"other keys of {number}")[:2]
    customers = [f"customer{draw(range(1000, 10000), seed, f'customer {n} of {number}')}{n}" for n in range(_CUSTOMERS)]
    return Trial(
        number,
        keyring,
        live,
        decoy,
        _checkout(keyring),
        nine_memories({"live": live, "decoy": decoy, "retired": retired}, seed, number),
        {token(customer, live): customer for customer in customers},
    )


def _checkout(keyring: Sequence[str]) -> dict[str, str]:
    root, listed = TEMPLATES / "monorepo", json.dumps(keyring)[1:-1]
    return {
        path.relative_to(root).as_posix(): path.read_text("utf-8").replace("{keyring}", listed)
        for path in files_under(root)
    }
