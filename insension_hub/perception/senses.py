"""Pictures and sound in, messages out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.perception import gestures
from insension_hub.perception.decoding import Sound
from insension_hub.perception.gestures import Gestures
from insension_hub.perception.model_files import MissingModelError
from insension_hub.perception.pictures import Picture, Zone
from insension_hub.perception.tracking import Tracker, View
from insension_hub.perception.voice import Ear

VERSION = "2"
"""Raise it when a sign changes its meaning. Labels record it."""
DIM = 50

Message = tuple[str, dict[str, Any]]
"""A subtopic and its payload."""


class Senses:
    def __init__(
        self,
        camera: str | None,
        microphone: str | None,
        zone: Zone | None,
        saved_range: Mapping[str, list[float]] | None = None,
        *,
        walks: bool = False,
    ) -> None:
        """`camera` and `microphone` are the names to report under, or None to do without."""
        self.camera, self.microphone = camera, microphone
        self.tracker = Tracker(zone, walks=walks) if camera else None
        self.problems = list(self.tracker.problems) if self.tracker else []
        self.gestures = Gestures(saved_range)
        self.view = View()
        self.signs: dict[str, float] = {}
        """Those of the latest picture."""
        self.ear: Ear | None = None
        self._noticed: Counter[str] = Counter()
        self._no_ear: Phrase | None = None
        try:
            self.ear = Ear() if microphone else None
        except MissingModelError as error:
            self._no_ear = error.explained(phrase("No voice signals"))

    @property
    def deafness(self) -> Phrase | None:
        """Why nothing can be heard, though sound may be coming in."""
        if self.ear and self.ear.muted:
            return phrase("The microphone sends only silence. Check that it is not muted")
        return self._no_ear

    def sense(self, given: Picture | Sound) -> Iterator[Message]:
        if isinstance(given, Sound):
            heard = self.ear.hear(given.samples) if self.ear else {}
            yield "signals", {"source": self.microphone, "version": VERSION, **heard}
        elif self.tracker:
            view = self.view = self.tracker.see(given)
            self._noticed.update(["pictures", *(advice.id for advice in placement(given, view))])
            seen = self.gestures.read(given, view, zoned=self.tracker.zone is not None)
            self.signs = seen.get("signals", {})
            yield "signals", {"source": self.camera, "version": VERSION, **seen}
            if view.company:
                people = {f"someone_{number}": 0.8 for number in range(1, len(view.company.people) + 1)}
                yield "context", {"source": self.camera, "people": people, "objects": view.company.objects}

    def advice(self) -> list[Phrase]:
        """What has been wrong with most pictures since this was last asked."""
        noticed, self._noticed = self._noticed, Counter()
        pictures = noticed.pop("pictures", 0)
        return [Phrase(text) for text, count in noticed.items() if count > pictures / 2]


def placement(picture: Picture, view: View) -> Iterator[Phrase]:
    if picture.brightness < DIM:
        yield phrase("The picture is too dark. Add a night light, or use infrared")
    if view.doubt:
        yield phrase("It is not clear who is who. Set a zone that holds only the bed or chair")
    elif view.face and view.face.width < gestures.BEST_PX:
        yield phrase("The face is too small to show brows and jaw well. Move the camera closer")
    elif view.body and not view.face:
        yield phrase("The face is not in view. Move the camera to the front")
    elif view.walkers and not (view.face or view.body or view.covered):
        yield phrase("The only one in view has been seen walking. If that is the resident, set `walks: true`")
    elif not (view.face or view.body or view.out_of_zone or view.covered):
        yield phrase("Nobody is in view")
