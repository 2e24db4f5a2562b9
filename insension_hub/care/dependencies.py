"""What her care depends on: sources, readings and signs. Each is expected, and its silence is a fault."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from insension_hub.care import observer
from insension_hub.care.scene import Scene
from insension_hub.messages import vocabulary
from insension_hub.messages.phrases import Phrase, joined, phrase
from insension_hub.messages.words import DAY, MINUTE, spoken
from insension_hub.room import frigate_sounds
from insension_hub.room.readings import GRACE_S
from insension_hub.room.sources import Source
from insension_hub.rules.parts import Entry
from insension_hub.rules.resident import Rules
from insension_hub.signals.current import HOLD_S

SOURCE, READING, SIGNS = "source:", "reading:", "signs:"
KNOWN_FAILURE_S = 2 * MINUTE
"""What says that it has failed gets this long to restart."""
_SENSES = {"camera": frozenset(vocabulary.SIGNS) - {*vocabulary.VOICE}, "microphone": frozenset(vocabulary.VOICE)}


@dataclass(frozen=True, slots=True)
class Dependency:
    cause: str
    name: str
    well_until: float
    """The last time at which it is known to have worked."""
    patience: float
    is_expected: bool = True
    problem: Phrase | None = None
    lacking: tuple[str, ...] = ()

    def message(self, rules: Rules) -> Phrase:
        """It goes into a push, so it names no sign."""
        if self.cause.startswith(SIGNS):
            return phrase(
                "No source can report one of the signs that should call for {name}. See Health.", name=rules.name
            )
        if self.cause.startswith(READING):
            return phrase(
                "The reading “{reading}”, which alerts for {name} rely on, has failed. Check the sensor.",
                reading=spoken(self.name),
                name=rules.name,
            )
        silent = phrase("“{source}” has stopped reporting on {name}.", source=self.name, name=rules.name)
        return joined(
            [silent, joined([self.problem, "."], "") if self.problem else phrase("Check its power and network.")]
        )


def armed_entries(scene: Scene) -> list[Entry]:
    return [entry for entry in scene.rules.distress if not entry.only_when or scene.room.may_hold(entry.only_when)]


def of(scene: Scene, taught_signs: Collection[str]) -> Iterator[Dependency]:
    armed = armed_entries(scene)
    sources = scene.room.room.sources[scene.turn.resident].known
    yield from (_source(scene, name, source, armed) for name, source in sources.items())
    for name in dict.fromkeys(name for entry in scene.rules.distress for name in scene.rules.readings_behind(entry)):
        yield _reading(scene, name, any(name in scene.rules.readings_behind(entry) for entry in armed))
    if any(source.signs for source in sources.values()) or scene.rules.declared_sources:
        missing = unreported(scene.rules, sources, taught_signs, _signs_of(armed, only_urgent=_excuses_others(scene)))
        if missing:
            yield _signs(scene, missing, armed)


def unreported(rules: Rules, sources: dict[str, Source], taught: Collection[str], signs: set[str]) -> list[str]:
    """Those of these signs that no source is known to report."""
    if any(source.lists for source in sources.values()):
        return []
    missing = signs.difference(
        taught,
        rules.reading_signs,
        [vocabulary.SEEMS_ASLEEP],
        *(_SENSES[sense] for sense in rules.declared_sources.values()),
    )
    if missing:
        missing = missing.difference(*(source.signs for source in sources.values()))
    if rules.frigate:
        missing -= {*rules.frigate.sounds.values()}
    return sorted(missing)


def is_expected(scene: Scene, name: str, source: Source, armed: list[Entry]) -> bool:
    rules, room = scene.rules, scene.room
    if not observer.is_switched_on(name, rules, room):
        return False
    needs = observer.stated_needs(rules, room)
    if not needs or name in needs:
        return True
    sense = rules.declared_sources.get(name)
    signs = _signs_of(armed, only_urgent=sense is None and _excuses_others(scene))
    others = signs - {*vocabulary.SIGNS}
    return not signs.isdisjoint(source.signs) or (sense is not None and bool(others or signs & _SENSES[sense]))


def _excuses_others(scene: Scene) -> bool:
    """A situation's own `needs` say that other programs' sources may be off, unless something urgent depends on one."""
    return observer.stated_needs(scene.rules, scene.room) != scene.rules.needs


def _signs_of(armed: list[Entry], *, only_urgent: bool) -> set[str]:
    return {sign for entry in armed if entry.urgent or not only_urgent for sign in entry.signs}


def _source(scene: Scene, name: str, source: Source, armed: list[Entry]) -> Dependency:
    patience, failed_at = scene.timing.not_seen_after, source.failed_at
    if failed_at is not None:
        patience = min(patience, max(0.0, failed_at - source.heard_at) + KNOWN_FAILURE_S)
    shared = scene.rules.declared_sources.get(name) == "microphone" or name == frigate_sounds.SOURCE
    return Dependency(
        f"{SOURCE}{scene.room.room.name if shared else scene.turn.resident}/{name}",
        name,
        source.heard_at + HOLD_S,
        patience,
        is_expected(scene, name, source, armed),
        source.advice[0] if failed_at is not None else None,
    )


def _reading(scene: Scene, name: str, expected: bool) -> Dependency:
    gauge, last = scene.rules.gauges[name], scene.room.last_reading(name)
    failed_at = scene.room.room.readings.failed_at.get(gauge)
    cause, patience = f"{READING}{gauge.topic or gauge.entity} {gauge.field}", scene.timing.not_seen_after
    if last is not None:
        return Dependency(cause, name, last.ends, min(patience, GRACE_S), expected)
    # A helper is a switch in Home Assistant itself, so it cannot be dead unless Home Assistant says so.
    is_helper = str(gauge.entity).startswith("input_") and failed_at is None
    return Dependency(cause, name, 0.0, patience, expected and not is_helper)


def _signs(scene: Scene, missing: list[str], armed: list[Entry]) -> Dependency:
    frigate = scene.rules.frigate
    urgent = {sign for entry in armed if entry.urgent for sign in entry.signs}
    # Frigate may be listening for a sound that has simply not come yet.
    may_yet_come = frigate is not None and urgent.isdisjoint(missing) and {*missing} <= {*frigate.signs.values()}
    patience = DAY if may_yet_come else scene.timing.not_seen_after
    return Dependency(SIGNS + scene.turn.resident, "", 0.0, patience, lacking=tuple(missing))
