"""Frigate's audio labels as signs.

Frigate keeps a label on for half a minute after it last heard the sound, and repeats `audio/all ON` at each detection.
Its loudness readings are the only proof that it listens, and it never says which labels it listens for.
"""

from collections.abc import Collection
from typing import Any

from insension_hub.messages.events import Signals
from insension_hub.messages.turn import Turn
from insension_hub.messages.words import MINUTE, number
from insension_hub.rules.readings import Frigate

SOURCE = "frigate"
DETECTION_S = 1.5
"""It judges about a second of sound at a time."""
HELD_S = 33.0
"""A label that is on for longer has been heard again."""
PROOF_LASTS_S = 90.0
STUCK_AFTER_S = 10 * MINUTE
LOUD = 500
"""Its default `min_volume`, below which it detects nothing."""
LISTENS_BY_DEFAULT = ("yell",)
_MOST_LABELS = 64


class FrigateSounds:
    def __init__(self, rules: Frigate) -> None:
        self._rules = rules
        self._listens_for = set(rules.sounds or LISTENS_BY_DEFAULT)
        self._on_since: dict[str, float] = {}
        self._detected_at: dict[str, float] = {}
        self._proved_at: float | None = None
        self._any_at = self._loud_at = -float("inf")
        self._repeats = False
        """Whether this Frigate is one that repeats `audio/all`."""
        self._carried: dict[str, float] = {}
        """Labels that were on before a restart, which Frigate will not announce again, and when each last held."""

    @property
    def labels_on(self) -> dict[str, float]:
        if self._proved_at is None:
            return dict(self._carried)
        return dict.fromkeys((*self._carried, *self._on_since), self._proved_at)

    def restore(self, labels_on: dict[str, float]) -> None:
        if self._proved_at is None:
            self._carried |= labels_on

    def stop_listening(self) -> None:
        self._proved_at, self._on_since, self._carried = None, {}, {}

    def hear(self, label: str, payload: Any, now: float, *, retained: bool) -> None:
        if label == "state":
            if payload == "OFF":
                self.stop_listening()
            return
        if label in self._rules.signs and payload in ("ON", "OFF"):
            self._listens_for.add(label)
        if retained:
            return
        if self._carried:
            self._review_carried(label, payload, now)
        self._proved_at = now
        if label == "rms" and (number(payload) or 0) >= LOUD:
            self._loud_at = now
        elif label == "all":
            self._hear_any(now, on=payload == "ON")
        elif payload == "ON" and len(self._on_since) < _MOST_LABELS:
            self._on_since.setdefault(label, now)
            self._detected_at[label] = now
        elif payload == "OFF":
            self._on_since.pop(label, None)
            self._detected_at.pop(label, None)

    def signals(self, turn: Turn, reported_before: Collection[str]) -> Signals | None:
        """None while it is not known to listen. A sign is absent only if Frigate is known to listen for it."""
        if self._proved_at is None or turn.wait_until(self._proved_at + PROOF_LASTS_S):
            return None
        # After a restart, detections may go on for a label whose start was missed.
        unexplained = self._repeats and not self._on_since and not turn.wait_until(self._any_at + DETECTION_S)
        signs: dict[str, float] = {}
        for label, sign in self._rules.signs.items():
            if label in self._on_since:
                if not self._is_stuck(label, turn):
                    signs[sign] = max(float(self._is_sounding(label, turn)), signs.get(sign, 0))
            elif label in self._carried:
                signs[sign] = max(float(not turn.wait_until(self._sound_at + DETECTION_S)), signs.get(sign, 0))
            elif (label in self._listens_for or sign in reported_before) and not unexplained:
                signs.setdefault(sign, 0)
        return Signals(SOURCE, tuple(signs), list(signs.values()))

    def is_stuck(self, turn: Turn) -> bool:
        return any(self._is_stuck(label, turn) for label in self._on_since if label in self._rules.signs)

    @property
    def _sound_at(self) -> float:
        return self._any_at if self._repeats else max(self._any_at, self._loud_at)

    def _review_carried(self, label: str, payload: Any, now: float) -> None:
        """Their end may have been missed, so they last only while the sound does."""
        if self._proved_at is None:
            self._carried = {each: now for each, at in self._carried.items() if now - at < STUCK_AFTER_S}
        self._carried = {
            each: at
            for each, at in self._carried.items()
            if each != label and (label, payload) != ("all", "OFF") and now < max(at, self._sound_at) + HELD_S
        }

    def _hear_any(self, now: float, *, on: bool) -> None:
        if not on:
            self._on_since = {}
            return
        self._repeats |= 0.3 < now - self._any_at < HELD_S and all(now - at > 0.3 for at in self._on_since.values())
        self._any_at = now
        if len(self._on_since) == 1:
            self._detected_at = dict.fromkeys(self._on_since, now)

    def _is_sounding(self, label: str, turn: Turn) -> bool:
        if not turn.wait_until(self._detected_at[label] + DETECTION_S):
            return True
        heard_again = turn.wait_until(self._on_since[label] + HELD_S)
        return heard_again and not (self._repeats and turn.wait_until(self._any_at + DETECTION_S))

    def _is_stuck(self, label: str, turn: Turn) -> bool:
        """On for long in a quiet room with no detection, so its end was probably lost."""
        last_sound = max(self._any_at, self._loud_at)
        return turn.is_past(self._on_since[label] + STUCK_AFTER_S) and turn.is_past(last_sound + MINUTE)
