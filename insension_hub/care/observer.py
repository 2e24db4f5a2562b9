"""From her sources' messages to how she seems: the passport and her models on what is coming in."""

import math
from dataclasses import dataclass, field

from insension_hub.care import body
from insension_hub.care.attention import Attention
from insension_hub.care.sleep import LOOK_EVERY_S, Sleep
from insension_hub.messages.events import Signals
from insension_hub.messages.turn import Turn
from insension_hub.messages.vocabulary import SEEMS_ASLEEP
from insension_hub.messages.words import MINUTE
from insension_hub.recognition.assessment import Assessment
from insension_hub.recognition.live import Recogniser
from insension_hub.recognition.passport import Passport, Progress
from insension_hub.room import frigate_sounds
from insension_hub.room.sources import Sources
from insension_hub.room.surroundings import Surroundings
from insension_hub.rules.parts import Entry
from insension_hub.rules.resident import Rules
from insension_hub.rules.sources import sound_of
from insension_hub.signals import features
from insension_hub.signals.buffer import FrameBuffer
from insension_hub.signals.clips import STEP_S, Clip
from insension_hub.signals.current import HOLD_S, CurrentSignals, Held

OUT_OF_ZONE = "out_of_zone"
ALONE_OUT_OF_HER_ZONE = Entry.model_validate(
    {"when": OUT_OF_ZONE, "for": 15, "only_when": {"people": "none"}, "means": "displeasure", "urgent": True}
)
"""Care rule 3, for a passport that says nothing of it."""


@dataclass
class Observed:
    """What is kept across a restart."""

    held: list[Held] = field(default_factory=list)
    progress: dict[str, Progress] = field(default_factory=dict)
    sleep: Sleep = field(default_factory=Sleep)


class Observer:
    def __init__(self, observed: Observed) -> None:
        self.signals = CurrentSignals()
        self.signals.restore(observed.held)
        self.recogniser = Recogniser()
        self.passport = Passport(observed.progress)
        self._sleep, self._body_read_at = observed.sleep, -math.inf
        self.history = FrameBuffer()
        self._during_a_pause = FrameBuffer()
        """Her models go on listening for an urgent sign, and none of it is kept."""

    @property
    def observed(self) -> Observed:
        return Observed(self.signals.held(), self.passport.progress, self._sleep)

    def adopt(self, rules: Rules) -> None:
        self.signals.watch((*rules.signs, OUT_OF_ZONE))
        is_provided_for = any(OUT_OF_ZONE in entry.signs for entry in rules.passport)
        self.passport.adopt(rules.passport if is_provided_for else (*rules.passport, ALONE_OUT_OF_HER_ZONE))

    def seems_asleep(self, turn: Turn) -> bool:
        if self._sleep.is_due(turn):
            self._sleep.look(turn, self.signals.strengths())
        if not self._sleep.is_due(turn):
            turn.wait_until(self._sleep.looked_at + LOOK_EVERY_S)
        return bool(self._sleep.seems_asleep)

    def hear(self, message: Signals, now: float, attention: Attention, room: Surroundings) -> bool:
        """The path of every message. Returns whether anything that matters at once has changed."""
        changed = self.signals.hold(message, now + (message.hold or HOLD_S))
        if attention.watched_since is not None:
            frames = self.history
        elif attention.is_unwatched:
            return changed
        else:
            frames = self._during_a_pause
        frames.add(message, now)
        if now >= self.recogniser.due_at:
            changed |= self.recogniser.judge(features.describe(frames.window(now + STEP_S), room.holding), now)
        return changed

    def cut_history(self, now: float, offset: float) -> Clip | None:
        return self.history.cut_chunk(now, offset)

    def assess(self, turn: Turn, rules: Rules, attention: Attention, room: Surroundings) -> Assessment:
        sources = room.room.sources[turn.resident]
        self._listen_to_frigate(turn, room, sources)
        if rules.body or rules.reading_signs:
            self._read_her_body(turn, rules, attention, room)
        self.signals.expire(turn)
        self._during_a_pause.cut_chunk(turn.now, 0)
        if self.signals.silent or attention.is_unwatched:
            self.recogniser.lose_sight()
        signs = {} if attention.is_unwatched else self.recogniser.named_signs | self.signals.watched()
        if self._sleep.seems_asleep is not None and not attention.is_unwatched:
            signs[SEEMS_ASLEEP] = self._sleep.seems_asleep

        def is_armed(entry: Entry) -> bool:
            return room.last_held(entry.only_when) if entry.urgent else room.holds(entry.only_when)

        entries = self.passport.read(signs, is_armed, rules.timings[room.situation].dwell, turn)
        if attention.is_unwatched:
            return Assessment("not_seen" if attention.paused_until is None else "paused", unobserved=rules.signs)
        if attention.paused_until is not None:
            # A pause stops the hub's own cameras. An urgent sign from any other source still calls for help.
            return self.recogniser.assess_paused([entry for entry in entries if entry.urgent], signs, rules)
        return self.recogniser.assess(entries, signs, rules, seen=self._is_seen(signs, rules, room, sources))

    def _is_seen(self, signs: dict[str, bool], rules: Rules, room: Surroundings, sources: Sources) -> bool:
        """Signals that neither the passport nor a model can read are no usable observation.

        A good pulse does not show that she is calm, so her body counts only where it is named, or is all there is.
        """
        if signs.get(OUT_OF_ZONE) and not room.others:
            return False
        needs = needed_sources(rules, room)
        aside = None if body.SOURCE in needs or not sources.known or body.SOURCE in sources.known else body.SOURCE
        observed = any(sign in signs and not (aside and sign in rules.reading_signs) for sign in rules.signs)
        readable = observed or not rules.signs or self.recogniser.has_opinion or self.signals.lists
        return readable and self.signals.sees(needs, len(sources.known), aside)

    def _read_her_body(self, turn: Turn, rules: Rules, attention: Attention, room: Surroundings) -> None:
        message = body.signals(rules, room)
        if not rules.body:  # With no frames to keep, the next turn comes soon enough.
            self.signals.hold(message, turn.now + 2 * MINUTE)
            return
        if turn.is_past(self._body_read_at + body.EVERY_S):
            self._body_read_at = turn.now
            self.hear(message, turn.now, attention, room)
        else:
            self.signals.hold(message, turn.now + HOLD_S)
        turn.wait_until(self._body_read_at + body.EVERY_S)

    def _listen_to_frigate(self, turn: Turn, room: Surroundings, sources: Sources) -> None:
        feed, known = room.room.frigate.get(turn.resident), sources.known.get(frigate_sounds.SOURCE)
        if heard := feed and feed.sounds.signals(turn, known.signs if known else ()):
            self.signals.hold(sources.hear(heard, turn.now), math.inf)
        else:
            self.signals.drop_endless()


def is_switched_on(source: str, rules: Rules, room: Surroundings) -> bool:
    """A camera and its sound stay on while their condition cannot be read."""
    declared = rules.sources.get(source) or rules.sources.get(source.removesuffix(sound_of("")))
    return declared is None or not room.can_tell(declared.only_when) or room.holds(declared.only_when)


def stated_needs(rules: Rules, room: Surroundings) -> tuple[str, ...]:
    needs = rules.situations[room.situation].needs if room.situation else None
    return rules.needs if needs is None else needs


def needed_sources(rules: Rules, room: Surroundings) -> tuple[str, ...]:
    """The sources of which one must see her: those named, or else her cameras that are on."""
    return stated_needs(rules, room) or tuple(name for name in rules.cameras if is_switched_on(name, rules, room))
