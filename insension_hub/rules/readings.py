"""Where readings come from: sensors, and Frigate."""

from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from insension_hub.messages.phrases import phrase
from insension_hub.rules.values import EntityId, Part, Period, Text, Topic, Word

FRIGATE_SOUNDS = {
    "yell": "scream",
    "scream": "scream",
    "crying": "cry",
    "groan": "groan",
    "laughter": "laugh",
    "cough": "cough",
}


def _unit(written: str) -> str:
    short = written.strip("°º ").lower()
    return {"c": "C", "celsius": "C", "f": "F", "fahrenheit": "F"}.get(short, written)


class Sensor(Part):
    topic: Topic | None = None
    entity: EntityId | None = None
    field: Text | None = None
    unit: Annotated[Text, AfterValidator(_unit)] | None = None
    stale_after: Period | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.topic is None) == (self.entity is None):
            raise ValueError(phrase("needs either a `topic` or an `entity`"))
        return self


class Gauge(NamedTuple):
    """A sensor, with all that decides how it is read. Residents who name the same one share its readings."""

    topic: str | None
    entity: str | None
    field: str | None
    unit: str | None
    stale_after: float | None
    usually_stale_after: float | None
    is_temperature: bool
    frigate: str
    """Frigate's prefix."""
    is_compared: bool = False
    """A condition asks whether it is below or above something, so it must be a number."""

    @property
    def read_as(self) -> tuple[object, ...]:
        """Two that agree in this have the same value."""
        return self.topic, self.entity, self.field, self.unit, self.is_temperature

    @property
    def only_changes(self) -> bool:
        return str(self.topic).startswith(f"{self.frigate}/")

    @property
    def restart_topics(self) -> tuple[str, ...]:
        """Where `online` says that old values are about to be sent again."""
        return (
            ("zigbee2mqtt/bridge/state", "homeassistant/status") if str(self.topic).startswith("zigbee2mqtt/") else ()
        )

    @property
    def health_topics(self) -> tuple[str, ...]:
        if str(self.topic).startswith("zigbee2mqtt/"):
            return "zigbee2mqtt/bridge/state", f"{self.topic}/availability"
        return (f"{self.frigate}/available",) if self.only_changes else ()


class Frigate(Part):
    camera: Annotated[Topic, Field(pattern="^[^/]+$")]
    zone: Annotated[Topic, Field(pattern="^[^/]+$")] | None = None
    prefix: Topic = "frigate"
    sounds: dict[Topic, Word] = Field(default_factory=dict)
    """The audio labels that Frigate is set to listen for, each with the sign that it stands for."""

    @property
    def signs(self) -> dict[str, str]:
        return self.sounds or FRIGATE_SOUNDS
