"""The one grammar behind `when`, `only_when` and `likely_when`. All clauses of a condition must hold."""

from typing import Annotated, Any, NamedTuple

from pydantic import PlainValidator

from insension_hub.messages.phrases import phrase, phrase_of
from insension_hub.messages.words import number, word
from insension_hub.rules.days import DAYS, days
from insension_hub.rules.values import Hours, MistakeError, celsius, duration, hours, listed, suggest

Value = float | str
BUILT_IN = ("time", "people", "objects", "situation", "days", "seems_asleep")
_TESTS = ("is", "not", "below", "above", "for")
_SWITCHED = {"true": "on", "yes": "on", "false": "off", "no": "off"}


class Bound(NamedTuple):
    """A number as written, and in °C for when the reading turns out to be a temperature."""

    plain: float
    celsius: float


class Clause(NamedTuple):
    subject: str
    values: tuple[Value, ...] = ()
    excluded: tuple[Value, ...] = ()
    below: Bound | None = None
    above: Bound | None = None
    during: tuple[Hours, ...] = ()
    lasting: float = 0.0

    @property
    def goes_by_the_clock(self) -> bool:
        return self.subject in ("time", "days")

    def holds_at(self, weekday: int, minute: int) -> bool:
        """For one that goes by the clock."""
        begun = [hours for hours in self.during if hours.contains(minute)]
        if self.subject == "time":
            return bool(begun)
        return any(DAYS[weekday - ago] in self.values for ago in {minute < hours.start for hours in begun} or {False})


Clauses = tuple[Clause, ...]


def plain_value(value: object) -> Value:
    """A reading or an expected value in the form in which they are compared: `ON`, `true` and `yes` are `on`."""
    if (amount := number(value)) is not None:
        return amount
    text = word(str(value)[:255])
    return _SWITCHED.get(text, text)


def condition(written: Any) -> Clauses:
    if not isinstance(written, dict):
        raise ValueError(phrase("should name what to test, like {temperature: {below: 19}}"))
    tests = {word(key): value for key, value in written.items()}
    lasting = duration(tests.pop("for", 0))
    clauses = []
    for subject, test in tests.items():
        try:
            clauses.append(_clause(subject, test, lasting))
        except ValueError as error:
            raise MistakeError(phrase_of(error), subject) from None
    # A stretch that runs past midnight belongs to the day on which it starts, so the days need to know of it.
    during = tuple(stretch for clause in clauses for stretch in clause.during)
    return tuple(clause._replace(during=during) if clause.subject == "days" else clause for clause in clauses)


def _clause(subject: str, written: Any, lasting: float) -> Clause:
    test = {word(key): value for key, value in written.items()} if isinstance(written, dict) else {"is": written}
    if unknown := [key for key in test if key not in _TESTS]:
        raise ValueError(
            phrase("unknown test `{unknown}`. {hint}", unknown=unknown[0], hint=suggest(unknown[0], _TESTS))
        )
    if not test.keys() - {"for"} or any(value in (None, [], "") for value in test.values()):
        raise ValueError(phrase("has nothing to compare with. Give a value, `below` or `above`"))
    lasting = max(lasting, duration(test.get("for", 0)))
    if subject == "time":
        return Clause(subject, during=tuple(map(hours, listed(test.get("is")))), lasting=lasting)
    if subject == "days":
        chosen = days(test.get("is", list(DAYS))) - days(test.get("not", []))
        if not chosen or test.keys() & {"below", "above"}:
            raise ValueError(phrase("should list the days on which it holds, like [mon, tue]"))
        return Clause(subject, tuple(day for day in DAYS if day in chosen), lasting=lasting)
    below, above = (_bound(test[key]) if key in test else None for key in ("below", "above"))
    if below and above and below.plain <= above.plain and below.celsius <= above.celsius:
        raise ValueError(phrase("can never be both below the one and above the other. Swap the two numbers"))
    values, excluded = (tuple(map(plain_value, listed(test.get(key, [])))) for key in ("is", "not"))
    return Clause(subject, values, excluded, below, above, lasting=lasting)


def _bound(written: object) -> Bound:
    plain = number(str(written).removesuffix("%"))
    try:
        degrees = celsius(written)
    except ValueError:
        if plain is None:
            raise ValueError(
                phrase("{written} is not a number. Write it like 300, 19.5 or 66 F", written=repr(written))
            ) from None
        degrees = plain
    return Bound(degrees if plain is None else plain, degrees)


Condition = Annotated[Clauses, PlainValidator(condition)]
