"""Cameras and microphones."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, SecretStr, model_validator

from insension_hub.messages import addresses
from insension_hub.messages.phrases import phrase
from insension_hub.rules.conditions import Condition
from insension_hub.rules.values import Fraction, Part, Text, Word


def check_zone(zone: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    if zone[0] >= zone[2] or zone[1] >= zone[3]:
        raise ValueError(
            phrase("should be left, top, right and bottom, as shares of the picture, like [0, 0.3, 0.6, 1]")
        )
    return zone


def _plain(name: str) -> str:
    if not re.fullmatch(r"\w{1,60}", name):
        raise ValueError(phrase("should be named with letters, digits and _ alone"))
    return name


def _as_typed(password: object) -> object:
    """A password of digits reads as a number. One that would not come back as it was typed needs quotes."""
    return str(password) if type(password) is int else password


SourceName = Annotated[Word, AfterValidator(_plain)]


class Camera(Part):
    """A microphone has the same keys, less `zone` and `sound`."""

    source: SecretStr
    username: Text | None = None
    password: Annotated[SecretStr, BeforeValidator(_as_typed)] | None = None
    verify_ssl: bool = True
    zone: Annotated[tuple[Fraction, Fraction, Fraction, Fraction], AfterValidator(check_zone)] | None = None
    only_when: Condition = ()
    there_when: Condition = ()
    """Says whether she is in the zone while the camera cannot tell, as a bed sensor does."""
    sound: bool = False
    remote: bool = False

    @property
    def is_entity(self) -> bool:
        return bool(re.fullmatch(r"camera\.(?!mp4$|mkv$|avi$|mov$)\w+", self.source.get_secret_value()))

    @property
    def is_sound_card(self) -> bool:
        return self.source.get_secret_value().startswith("alsa:")

    def location(self) -> str:
        """What to open, with the login in it. A login under its own keys wins over one in the address."""
        source = self.source.get_secret_value()
        if not addresses.is_network_address(source):
            return source
        address = addresses.parse(source)
        password = self.password.get_secret_value() if self.password else address.password
        return address._replace(username=self.username or address.username, password=password).url

    @model_validator(mode="before")
    @classmethod
    def _address_alone(cls, data: Any) -> Any:
        return {"source": data} if isinstance(data, str) else data


class Microphone(Camera):
    @model_validator(mode="after")
    def _has_no_picture(self) -> Self:
        if self.model_fields_set & {"zone", "sound", "there_when"} or self.is_entity:
            raise ValueError(
                phrase("`zone`, `sound` and camera entities are for cameras. Give a stream or alsa:DEVICE")
            )
        return self


def sound_of(camera: str) -> str:
    """A camera's sound is a source of its own, so that hearing her does not count as seeing her."""
    return f"{camera}_microphone"
