"""The parts of a resident's rules that stand on their own."""

from datetime import date
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import (
    MINUTE,
    AlertKind,
    word,
)
from insension_hub.rules.conditions import Condition
from insension_hub.rules.responses import refuse_dangerous
from insension_hub.rules.values import (
    AnyCase,
    Date,
    Duration,
    EntityId,
    Fraction,
    LongText,
    MistakeError,
    OneOrMore,
    Part,
    Period,
    Text,
    Word,
)

Meaning = Literal["pleasure", "displeasure", "neutral", "comment", "demand", "protest", "nothing"]


class Entry(Part):
    """One line of the passport: what carers know that some signs mean."""

    when: Annotated[tuple[Text, ...], OneOrMore, Field(min_length=1)]
    without: Annotated[tuple[Word, ...], OneOrMore] = ()
    means: Annotated[Meaning, AnyCase]
    certainty: Annotated[Literal["always", "usually", "sometimes"], AnyCase] = "usually"
    lasting: Duration = Field(0.0, alias="for")
    times: int = Field(1, ge=1, le=1000)
    within: Period | None = None
    only_when: Condition = ()
    urgent: bool = False
    do: Text | None = None
    wants: Text | None = None

    @cached_property
    def signs(self) -> tuple[str, ...]:
        return tuple(map(word, self.when))

    @property
    def is_distress(self) -> bool:
        return self.means == "displeasure" or self.urgent

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if (self.times > 1) != (self.within is not None):
            raise ValueError(phrase("`times` (2 or more) and `within` go together, like `times: 5, within: 10m`"))
        if self.urgent and self.means in ("pleasure", "neutral", "nothing"):
            raise MistakeError(
                phrase("a sign that means {means} cannot be urgent. Change one of the two", means=self.means), "urgent"
            )
        if self.wants and self.means != "demand":
            raise MistakeError(phrase("goes only with `means: demand`"), "wants")
        if set(self.signs) & set(self.without):
            raise MistakeError(phrase("names a sign that is also under `when`, so this never holds"), "without")
        return self


class Timing(Part):
    dwell: Duration = 5.0
    calm_for: Period = 30.0
    try_for: Duration = 60.0
    escalate_after: Annotated[Duration, Field(ge=1)] = 2 * MINUTE
    attend_within: Annotated[Duration, Field(ge=1)] = 10 * MINUTE
    not_seen_after: Period = 10 * MINUTE
    leave_alone: Duration = 60 * MINUTE


class Situation(Part):
    when: Condition = ()
    watch: bool = True
    needs: Annotated[tuple[Word, ...], OneOrMore] | None = None
    timing: Timing = Field(default_factory=Timing)


def _notify(name: Any) -> Any:
    return name if not isinstance(name, str) or "." in name else f"notify.{name}"


class Carer(Part):
    name: Text
    notify: Annotated[EntityId, BeforeValidator(_notify)] | None = None
    action: EntityId | None = None
    user: Text | None = None
    only_when: Condition = ()
    rota: EntityId | None = None
    """A calendar or a schedule in Home Assistant."""
    agency: bool = False
    """They are on duty only while they have said that they are on shift."""
    until: Date | None = None
    in_room_when: Condition = ()
    kinds: Annotated[tuple[Annotated[AlertKind, AnyCase], ...], OneOrMore] = get_args(AlertKind)

    @property
    def reached_by(self) -> str:
        return self.notify or self.action or ""

    @property
    def is_a_person(self) -> bool:
        """A script may wake someone, but it is nobody on duty."""
        return self.reached_by.startswith("notify.")

    def has_left(self, today: date) -> bool:
        return self.until is not None and self.until < today

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.rota and not self.rota.startswith(("calendar.", "schedule.")):
            raise MistakeError(phrase("should be a calendar or a schedule, like calendar.rota"), "rota")
        if (self.notify is None) == (self.action is None):
            raise ValueError(
                phrase("needs either `notify`, like mobile_app_sams_phone, or `action`, like script.wake_parents")
            )
        if not self.reached_by.startswith(("notify.", "script.")):
            raise MistakeError(phrase("should be a notify action or a script. Put other actions in a script"), "action")
        refuse_dangerous(self.action, "action")
        return self


class Hint(Part):
    """What the context says she probably feels."""

    when: Condition = ()
    during: Text | None = None
    means: Word
    probability: Annotated[Fraction, Field(gt=0, lt=1)] = 0.7

    @model_validator(mode="after")
    def _has_a_context(self) -> Self:
        if not (self.when or self.during):
            raise ValueError(phrase("needs `when`, a condition, or `during`, the name of a response"))
        return self


class SeenByPeople(Part):
    """A sign that no source can report. It is only printed."""

    sign: Text
    means: Annotated[Meaning, AnyCase]
    urgent: bool = False
    do: Text | None = None


class AboutMe(Part):
    """Carers' own words, for the printed passport."""

    content: LongText | None = None
    distressed: LongText | None = None
    triggers: LongText | None = None
    medical: LongText | None = None


class Consent(Part):
    given_by: Text
    given_on: Date
    review_by: Date
    note: Text | None = None

    def overdue(self, today: date) -> bool:
        return self.review_by < today
