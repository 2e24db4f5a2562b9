"""One resident's rules."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, tzinfo
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from insension_hub.messages.addresses import AmbiguousAddressError
from insension_hub.messages.phrases import Phrase, phrase, phrase_of
from insension_hub.messages.words import (
    COMMUNICATIONS,
    FEELINGS,
    MINUTE,
    AlertKind,
    Feeling,
    ModelName,
    timestamp,
    word,
)
from insension_hub.rules.conditions import BUILT_IN, Clauses, Condition
from insension_hub.rules.parts import AboutMe, Carer, Consent, Entry, Hint, SeenByPeople, Situation, Timing
from insension_hub.rules.readings import Frigate, Gauge, Sensor
from insension_hub.rules.responses import Autonomy, Limits, Response
from insension_hub.rules.sources import Camera, Microphone, SourceName, sound_of
from insension_hub.rules.values import (
    AnyCase,
    Date,
    MistakeError,
    OneOrMore,
    Part,
    Text,
    Word,
    suggest,
)

Sense = Literal["camera", "microphone"]
MUST_REACH_SOMEONE: tuple[AlertKind, ...] = ("urgent", "displeasure", "not_seen", "fault")
BODY_STALE_AFTER_S = 5 * MINUTE
Place = tuple[str | int, ...]


def _not_empty(clauses: Clauses) -> Clauses:
    if not clauses:
        raise ValueError(phrase("should name what to test, like {temperature: {below: 19}}"))
    return clauses


class Rules(Part):
    name: Annotated[Text, Field(max_length=80)]
    autonomy: Autonomy = "suggest"
    model: Annotated[ModelName, AnyCase] = "auto"
    lives_in: Word | None = None
    walks: bool = False
    passport: tuple[Entry, ...] = ()
    seen_by_people: tuple[SeenByPeople, ...] = ()
    about_me: AboutMe = Field(default_factory=AboutMe)
    words: dict[Word, Annotated[Feeling, AnyCase]] = Field(default_factory=dict)
    hints: tuple[Hint, ...] = ()
    room: dict[Word, Sensor] = Field(default_factory=dict)
    body: dict[Word, Sensor] = Field(default_factory=dict)
    reading_signs: dict[Word, Annotated[Condition, AfterValidator(_not_empty)]] = Field(
        default_factory=dict, alias="signs"
    )
    cameras: dict[SourceName, Camera] = Field(default_factory=dict)
    microphones: dict[SourceName, Microphone] = Field(default_factory=dict)
    frigate: Frigate | None = None
    needs: Annotated[tuple[Word, ...], OneOrMore] = ()
    situations: dict[Text, Situation] = Field(default_factory=dict)
    responses: dict[Text, Response] = Field(default_factory=dict)
    carers: tuple[Carer, ...] = ()
    readers: Annotated[tuple[Word, ...], OneOrMore] = ()
    """The logins of those who may see her pages and change nothing."""
    timing: Timing = Field(default_factory=Timing)
    limits: Limits = Field(default_factory=Limits)
    learn_from: Date | None = None
    consent: Consent | None = None

    _secrets: frozenset[str] = PrivateAttr(frozenset())

    @classmethod
    def with_secrets(cls, rules: "Rules", secrets: Iterable[str]) -> "Rules":
        marked = rules.model_copy()
        marked._secrets = frozenset(secrets)
        return marked

    @property
    def secrets(self) -> frozenset[str]:
        """The texts in these rules that came from `!secret`, and so are never published."""
        return self._secrets

    def is_the_same_as(self, other: "Rules | None") -> bool:
        """The order of situations and of responses matters too."""
        return (
            other is not None
            and self == other
            and [*self.situations, *self.responses] == [*other.situations, *other.responses]
        )

    def learning_starts(self, zone: tzinfo | None) -> float:
        return timestamp(datetime.combine(self.learn_from, time()), zone) if self.learn_from else 0.0

    @cached_property
    def signs(self) -> tuple[str, ...]:
        """Every sign that the passport mentions."""
        return tuple(dict.fromkeys(sign for entry in self.passport for sign in (*entry.signs, *entry.without)))

    @cached_property
    def distress(self) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.passport if entry.is_distress)

    def readings_behind(self, entry: Entry) -> list[str]:
        behind_signs = (clause for sign in entry.signs for clause in self.reading_signs.get(sign, ()))
        return [clause.subject for clause in (*entry.only_when, *behind_signs) if clause.subject in self.gauges]

    @cached_property
    def sensors(self) -> dict[str, Sensor]:
        return {**self.room, **self.body}

    @cached_property
    def sources(self) -> dict[str, Camera]:
        return {**self.cameras, **self.microphones}

    @cached_property
    def declared_sources(self) -> dict[str, Sense]:
        """The names under which her cameras, their sound and her microphones report."""
        sounds = (*(sound_of(name) for name, camera in self.cameras.items() if camera.sound), *self.microphones)
        cameras: dict[str, Sense] = dict.fromkeys(self.cameras, "camera")
        return cameras | dict.fromkeys(sounds, "microphone")

    @cached_property
    def gauges(self) -> dict[str, Gauge]:
        frigate = self.frigate.prefix if self.frigate else "frigate"
        compared = {c.subject for _, clauses in self.conditions() for c in clauses if c.below or c.above}
        return {
            name: Gauge(
                *(s.topic, s.entity, s.field, s.unit, s.stale_after),
                usually_stale_after=BODY_STALE_AFTER_S if name in self.body else None,
                is_temperature=name == "temperature" and name in self.room,
                frigate=frigate,
                is_compared=name in compared,
            )
            for name, s in self.sensors.items()
        }

    @cached_property
    def devices(self) -> frozenset[str]:
        """The entities that responses drive."""
        return frozenset(call.entity for response in self.responses.values() if (call := response.call))

    @cached_property
    def entities(self) -> frozenset[str]:
        return self.devices | {sensor.entity for sensor in self.sensors.values() if sensor.entity}

    @property
    def named_in_home_assistant(self) -> frozenset[str]:
        """Every entity and action that these rules count on."""
        named = (
            *(name for carer in self.carers for name in (carer.reached_by, carer.rota)),
            *(name for response in self.responses.values() for name in (response.voice, response.undo_script)),
            *(camera.source.get_secret_value() for camera in self.cameras.values() if camera.is_entity),
        )
        return self.entities.union(filter(None, named))

    @cached_property
    def timings(self) -> dict[str | None, Timing]:
        """The timing in each situation, and in none."""
        timings: dict[str | None, Timing] = {None: self.timing}
        for name, situation in self.situations.items():
            timings[name] = self.timing.model_copy(update=situation.timing.model_dump(exclude_unset=True))
        return timings

    def takers(self, kind: AlertKind, today: date) -> list[Carer]:
        """The carers who take this kind of alert. If it must reach someone and no person takes it, all do."""
        carers = [carer for carer in self.carers if not carer.has_left(today)]
        unclaimed = kind in MUST_REACH_SOMEONE and not any(c.is_a_person and kind in c.kinds for c in carers)
        return [carer for carer in carers if kind in carer.kinds or (unclaimed and carer.is_a_person)]

    def response_named(self, name: str) -> str | None:
        return next((written for written in self.responses if word(written) == word(name)), None)

    def situation_named(self, name: str) -> str | None:
        return next((written for written in self.situations if word(written) == word(name)), None)

    def conditions(self) -> Iterator[tuple[Place, Clauses]]:
        yield from ((("signs", name), clauses) for name, clauses in self.reading_signs.items())
        for section in ("situations", "passport", "responses", "carers", "hints", "cameras", "microphones"):
            parts = getattr(self, section)
            for key, part in parts.items() if isinstance(parts, dict) else enumerate(parts):
                for name in ("only_when", "likely_when", "confirmed_by", "in_room_when", "there_when"):
                    yield (section, key, name), getattr(part, name, ())
                if isinstance(part, Situation | Hint):
                    yield (section, key, "when"), part.when

    def defects(self) -> Iterator[Phrase]:
        """What cannot work as it is written, though the rest of her care goes on."""
        for name, source in self.sources.items():
            try:
                source.location()
            except AmbiguousAddressError as error:
                yield phrase("{where}: {why}", where=name, why=phrase_of(error))

    @model_validator(mode="after")
    def _refers_to_what_exists(self) -> Self:
        self._check_conditions()
        self._check_words()
        if both := self.cameras.keys() & self.microphones.keys():
            raise MistakeError(phrase("a camera has this name too. Tell them apart"), "microphones", min(both))
        for index, entry in enumerate(self.passport):
            if entry.wants and not self.response_named(entry.wants):
                text = phrase(
                    "there is no response `{wants}`. {hint}",
                    wants=entry.wants,
                    hint=suggest(entry.wants, self.responses),
                )
                raise MistakeError(text, "passport", index, "wants")
        needs = (*FEELINGS, *COMMUNICATIONS, *self.words)
        for name, response in self.responses.items():
            response.check_limits(self.limits, "responses", name)
            if unknown := [need for need in response.helps_with if need not in needs]:
                text = phrase("`{unknown}` is not known. {hint}", unknown=unknown[0], hint=suggest(unknown[0], needs))
                raise MistakeError(text, "responses", name, "helps_with")
        names = [word(carer.name) for carer in self.carers]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise MistakeError(phrase("two carers have this name. Tell them apart"), "carers", index, "name")
        return self

    def _check_words(self) -> None:
        states = (*FEELINGS, *COMMUNICATIONS)
        if taken := [name for name in self.words if name in states]:
            raise MistakeError(
                phrase("is a state already. `words` is for finer ones, like `tired: displeasure`"), "words", taken[0]
            )
        for index, hint in enumerate(self.hints):
            if hint.means not in (known := (*states, *self.words)):
                raise MistakeError(
                    phrase("`{means}` is not known. {hint}", means=hint.means, hint=suggest(hint.means, known)),
                    "hints",
                    index,
                    "means",
                )
            if hint.during and not self.response_named(hint.during):
                text = phrase(
                    "there is no response `{during}`. {hint}",
                    during=hint.during,
                    hint=suggest(hint.during, self.responses),
                )
                raise MistakeError(text, "hints", index, "during")

    def _check_conditions(self) -> None:
        for section, names in (("room", self.room), ("body", self.body)):
            if taken := [name for name in names if name in (*BUILT_IN, "for")]:
                text = phrase("this word has its own meaning in conditions. Choose another name")
                raise MistakeError(text, section, taken[0])
        if both := self.room.keys() & self.body.keys():
            raise MistakeError(phrase("a reading under `room` has this name too. Tell them apart"), "body", min(both))
        subjects = (*self.sensors, *BUILT_IN)
        for place, clauses in self.conditions():
            for clause in clauses:
                if clause.subject not in subjects:
                    text = phrase(
                        "`{subject}` is not under `room` or `body`. {hint}",
                        subject=clause.subject,
                        hint=suggest(clause.subject, subjects),
                    )
                    raise MistakeError(text, *place, clause.subject)
                if clause.subject != "situation":
                    continue
                if place[0] == "situations":
                    raise MistakeError(
                        phrase("the first situation that holds wins, so put them in order instead"), *place
                    )
                for name in map(str, (*clause.values, *clause.excluded)):
                    if name != "none" and not self.situation_named(name):
                        raise MistakeError(
                            phrase(
                                "there is no situation `{name}`. {hint}", name=name, hint=suggest(name, self.situations)
                            ),
                            *place,
                        )
