"""Past what the box can take, ordinary frames are thinned, so that the broker does not drop urgent ones at random."""

import logging
import re
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from insension_hub.care.evidence import URGENT_FOR_S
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
BEHIND_S, HELD_S = 0.15, URGENT_FOR_S + 0.05
CALM_FOR_S = 5.0
GATHERS_FROM_A_SECOND = 100
_SOURCE = re.compile(rb'"source"\s*:\s*"([^"]{0,100})')

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Source:
    next_at: float = 0.0
    urgent_frames: int = 0
    urgent_since: float = 0.0

    def keeps(self, now: float, *, may_be_urgent: bool, thinned: bool) -> bool:
        """Frames that have waited come all at once, so a short scream would seem to take no time.

        So after two urgent frames, those that deny it are dropped until it has had time to count. The one that denies a
        single stray frame is always kept.
        """
        if may_be_urgent:
            self.urgent_since = self.urgent_since if self.urgent_frames else now
            self.urgent_frames, self.next_at = self.urgent_frames + 1, now
            return True
        if (self.urgent_frames > 1 and now < self.urgent_since + HELD_S) or (thinned and now < self.next_at):
            return False
        self.urgent_frames, self.next_at = 0, now + KEPT_EVERY_S
        return True


class Shedder:
    def __init__(self, pacer: Pacer | None = None) -> None:
        """With no pacer, nothing is known of the load, so nothing is shed."""
        self.shedding, self._pacer = False, pacer
        self._urgent: dict[str, re.Pattern[bytes]] = {}
        self._sources: dict[tuple[str, bytes], _Source] = defaultdict(_Source)
        self._behind_at = 0.0
        self._looked, self._idle, self._count, self._dropped = time.monotonic(), 0.0, 0, 0
        self._busy_looks = 0
        self._too_many = self._over_at = 0.0

    def watch(self, residents: Mapping[str, Rules]) -> None:
        self._urgent = {f"{PREFIX}/{name}/signals": _maybe_urgent(rules) for name, rules in residents.items()}

    def drops(self, topic: str, payload: bytes, now: float) -> bool:
        self._count += 1
        is_behind = self.shedding
        if self._pacer:
            if (real_now := time.monotonic()) - self._looked > LOOK_EVERY_S:
                self._look(real_now, self._pacer)
            is_behind = self.shedding or real_now - self._pacer.idle_at > BEHIND_S
        if not (is_behind or self._sources) or (urgent := self._urgent.get(topic)) is None:
            return False
        if len(self._sources) > MOST_SOURCES or (not is_behind and now - self._behind_at > HELD_S):
            self._sources.clear()
        self._behind_at = now if is_behind else self._behind_at
        named = _SOURCE.search(payload)
        source = self._sources[topic, named[1] if named else b""]
        keeps = source.keeps(now, may_be_urgent=bool(urgent.search(payload.lower())), thinned=self.shedding)
        self._dropped += not keeps
        return not keeps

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
