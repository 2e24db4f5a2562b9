"""What a form is made of."""

from dataclasses import dataclass
from typing import Literal

from insension_hub.messages.phrases import Phrase, phrase

Kind = Literal[
    "text",
    "long",
    "number",
    "percent",
    "date",
    "duration",
    "secret",
    "value",
    "signs",
    "words",
    "pairs",
    "choice",
    "tick",
    "ticks",
    "degrees",
    "stretch",
    "condition",
    "hours",
    "zone",
    "action",
]
"""`hours` is a condition whose times and days are asked first."""


@dataclass(frozen=True)
class Question:
    key: str
    """`timing.dwell` is `dwell` under `timing`."""
    text: Phrase
    kind: Kind = "text"
    help: Phrase | None = None
    options: tuple[tuple[str, Phrase], ...] = ()
    picker: str = ""
    """The list of suggestions that goes with it."""
    default: str = ""
    """What holds with no answer. For a duration with no usual length, its unit alone."""
    required: bool = False
    more: bool = False
    """Folded away unless it has an answer."""


@dataclass(frozen=True)
class Section:
    title: Phrase
    shape: Literal["list", "named", "single", "top"]
    questions: tuple[Question, ...]
    help: Phrase | None = None
    is_ordered: bool = False


NAME = "_name"
ITSELF = "_itself"
"""The key of a question whose answer is the item, and not one of its keys."""
DIM = "dim"
ACTIONS = {
    # action: what carers call it, and the key of `data` that its setting goes to
    DIM: (phrase("Dim a light that is on (brightness in %)"), "brightness_pct"),
    "light.turn_on": (phrase("Switch a light on, even in the dark (brightness in %)"), "brightness_pct"),
    "light.turn_off": (phrase("Switch a light off"), ""),
    "media_player.play_media": (phrase("Play a song (its address), or say something"), "media_content_id"),
    "media_player.volume_set": (phrase("Set the volume (like 30%)"), "volume_level"),
    "media_player.media_pause": (phrase("Pause the music"), ""),
    "climate.set_temperature": (phrase("Set the heating (degrees)"), "temperature"),
    "fan.set_percentage": (phrase("Run a fan (speed in %)"), "percentage"),
    "cover.close_cover": (phrase("Close a blind"), ""),
    "cover.open_cover": (phrase("Open a blind"), ""),
    "switch.turn_on": (phrase("Switch something on"), ""),
    "switch.turn_off": (phrase("Switch something off"), ""),
    "scene.turn_on": (phrase("Start a scene"), ""),
    "script.turn_on": (phrase("Run a script"), ""),
}
