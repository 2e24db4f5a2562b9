"""Past what one core can take, ordinary frames are thinned, so that the broker does not drop urgent ones at random."""

import logging
import math
import re
import time
from collections.abc import Mapping

from insension_hub.messages.effects import PREFIX
from insension_hub.rules.resident import Rules

LOOK_EVERY_S = 0.25
BUSY = 0.9
BUSY_LOOKS = 3
"""Catching up after a pause is no overload. Much longer, and the sockets would fill."""
FEWEST_A_SECOND = 500
"""A busy core with fewer messages than this is busy with something else."""
KEPT_EVERY_S = 0.25
CALM_FOR_S = 5.0

log = logging.getLogger(__name__)


class Shedder:
    def __init__(self) -> None:
        self.shedding = False
        self._urgent: dict[str, re.Pattern[bytes]] = {}
        self._kept_at: dict[str, float] = {}
        self._looked, self._worked, self._count = -math.inf, time.thread_time(), 0
        self._busy_looks = 0
        self._too_many = self._over_at = 0.0

    def watch(self, residents: Mapping[str, Rules]) -> None:
        self._urgent = {f"{PREFIX}/{name}/signals": _maybe_urgent(rules) for name, rules in residents.items()}

    def drops(self, topic: str, payload: bytes, now: float) -> bool:
        self._count += 1
        if now - self._looked > LOOK_EVERY_S:
            self._look(now)
        if not self.shedding or (urgent := self._urgent.get(topic)) is None:
            return False
        if now - self._kept_at.get(topic, 0) < KEPT_EVERY_S and not urgent.search(payload.lower()):
            return True
        self._kept_at[topic] = now
        return False

    def _look(self, now: float) -> None:
        rate, busy = self._count / (now - self._looked), (time.thread_time() - self._worked) / (now - self._looked)
        self._looked, self._worked, self._count = now, time.thread_time(), 0
        self._busy_looks = self._busy_looks + 1 if busy > BUSY and rate > FEWEST_A_SECOND else 0
        if not self.shedding and self._busy_looks >= BUSY_LOOKS:
            log.warning("%.0f messages a second is too many, so the hub is shedding ordinary frames. Send fewer", rate)
            self.shedding, self._too_many, self._over_at = True, rate, now
        elif self.shedding and rate > 0.8 * self._too_many:
            self._over_at = now
        elif self.shedding and now - self._over_at > CALM_FOR_S:
            log.info("The hub takes every frame again")
            self.shedding = False


def _maybe_urgent(rules: Rules) -> re.Pattern[bytes]:
    """Finds any mention of an urgent sign that is not plainly under one half, without parsing the message."""
    words = {max(sign.split("_"), key=len) for entry in rules.passport if entry.urgent for sign in entry.signs}
    if not all(word.isascii() for word in words):
        return re.compile(b"")
    mentions = "|".join(map(re.escape, words)) or "(?!)"
    return re.compile(rf'(?:{mentions})(?![^"]*"\s*:\s*0(?:\.[0-4]\d*)?\s*[,}}])'.encode())
