"""Past what the box can take, ordinary frames are thinned, so that the broker does not drop urgent ones at random."""

import logging
import re
import time
from collections.abc import Mapping

from insension_hub.daemon.pacing import Pacer
from insension_hub.messages.effects import PREFIX
from insension_hub.rules.resident import Rules

LOOK_EVERY_S = 0.25
BUSY = 0.9
BUSY_LOOKS = 3
"""Catching up after a pause is no overload. Much longer, and the sockets would fill."""
FEWEST_A_SECOND = 50
"""A busy core with fewer messages than this is busy with something else."""
KEPT_EVERY_S = 0.2
"""For each source. A microphone, at four a second, loses nothing."""
MOST_SOURCES = 10_000
CALM_FOR_S = 5.0
GATHERS_FROM_A_SECOND = 100
_SOURCE = re.compile(rb'"source"\s*:\s*"([^"]{0,100})')

log = logging.getLogger(__name__)


class Shedder:
    def __init__(self, pacer: Pacer | None = None) -> None:
        """With no pacer, nothing is known of the load, so nothing is shed."""
        self.shedding, self._pacer = False, pacer
        self._urgent: dict[str, re.Pattern[bytes]] = {}
        self._next_at: dict[tuple[str, bytes], float] = {}
        self._looked, self._idle, self._count, self._dropped = time.monotonic(), 0.0, 0, 0
        self._busy_looks = 0
        self._too_many = self._over_at = 0.0

    def watch(self, residents: Mapping[str, Rules]) -> None:
        self._urgent = {f"{PREFIX}/{name}/signals": _maybe_urgent(rules) for name, rules in residents.items()}

    def drops(self, topic: str, payload: bytes, now: float) -> bool:
        self._count += 1
        if self._pacer and (real_now := time.monotonic()) - self._looked > LOOK_EVERY_S:
            self._look(real_now, self._pacer)
        if not self.shedding or (urgent := self._urgent.get(topic)) is None:
            return False
        named = _SOURCE.search(payload)
        source, may_be_urgent = (topic, named[1] if named else b""), bool(urgent.search(payload.lower()))
        if now < self._next_at.get(source, 0) and not may_be_urgent:
            self._dropped += 1
            return True
        if len(self._next_at) > MOST_SOURCES:
            self._next_at.clear()
        # Without the frame that denies it, a stray urgent one would seem to last.
        self._next_at[source] = now if may_be_urgent else now + KEPT_EVERY_S
        return False

    def _look(self, now: float, pacer: Pacer) -> None:
        rate, busy = self._count / (now - self._looked), 1 - (pacer.idle - self._idle) / (now - self._looked)
        kept = 1 - self._dropped / self._count
        self._looked, self._idle, self._count, self._dropped = now, pacer.idle, 0, 0
        pacer.gathers_until = now + 2 * LOOK_EVERY_S if rate > GATHERS_FROM_A_SECOND else 0.0
        self._busy_looks = self._busy_looks + 1 if busy > BUSY and rate > FEWEST_A_SECOND else 0
        if not self.shedding and self._busy_looks >= BUSY_LOOKS:
            log.warning(
                "The box cannot keep up with %.0f messages a second, so the hub is shedding ordinary frames. "
                "Send fewer, or stop other programs on it",
                rate,
            )
            self.shedding, self._too_many, self._over_at = True, rate, now
        elif self.shedding and rate > 0.8 * self._too_many and busy > BUSY * kept:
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
