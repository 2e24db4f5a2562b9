"""All that one `watch` process needs."""

from dataclasses import dataclass
from pathlib import Path

from insension_hub.rules.settings import HomeAssistant, Mqtt
from insension_hub.rules.sources import Camera, Microphone, sound_of


@dataclass(frozen=True)
class Job:
    resident: str
    name: str
    source: Camera
    mqtt: Mqtt
    home_assistant: HomeAssistant | None
    data_dir: Path
    in_add_on: bool = False
    walks: bool = False
    room: str | None = None

    def shares_a_camera_with(self, other: "Job") -> bool:
        """Roommates who name the same one each have their own zone in it."""
        same = self.room == other.room and self.source.source == other.source.source
        return same and bool(self.room and self.camera and other.camera)

    @property
    def camera(self) -> str | None:
        return None if isinstance(self.source, Microphone) else self.name

    @property
    def microphone(self) -> str | None:
        return self.name if self.camera is None else sound_of(self.name) if self.source.sound else None
