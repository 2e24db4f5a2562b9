"""Following the resident through the pictures, and deciding which networks each one needs.

She is the only person in the zone when she is found, and is then followed. With several and no track, or another face
close to hers, nothing is attributed to her.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import TypeVar

import numpy as np

from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.perception import body as parts
from insension_hub.perception.body import Body, BodyReader
from insension_hub.perception.change import Change, share
from insension_hub.perception.company import Census, Company
from insension_hub.perception.face import Face, FaceReader
from insension_hub.perception.hands import Hand, HandReader
from insension_hub.perception.model_files import MissingModelError
from insension_hub.perception.networks import Detection
from insension_hub.perception.pictures import Image, Picture, Points, Region, Zone, distance

TOO_DARK = 12
POSE_EVERY_S = {"moving": 0.5, "stirring": 2.0, "still": 10.0}
SEARCH_EVERY_S = {"moving": 0.5, "stirring": 1.0, "still": 5.0}
CENSUS_EVERY_S = {"moving": 5.0, "stirring": 15.0, "still": 60.0}
DECOY_FOR_S = 10.0
LOST_AFTER_S = 5.0
"""For this long she is looked for where she was. After that, only someone who is alone in the zone is taken for her."""
_TURNS = (0.0, math.pi / 2, -math.pi / 2, math.pi)

T = TypeVar("T")


@dataclass
class View:
    """What is known of one picture."""

    body: Body | None = None
    face: Face | None = None
    hands: list[Hand] = field(default_factory=list)
    motion: float = 0.0
    """The share of her outline that changed since the last picture."""
    out_of_zone: bool = False
    company: Company | None = None
    """Set when the room has just been counted."""
    doubt: bool = False


def _same_place(one: Region, other: Region) -> bool:
    return distance(one.centre, other.centre) < 0.3 * one.size and 0.6 < one.size / other.size < 1.6


class Tracker:
    def __init__(self, zone: Zone | None) -> None:
        self.zone = zone
        self.problems: list[Phrase] = []
        self._bodies = self._optional(BodyReader, phrase("No body signals"))
        self._faces = self._optional(FaceReader, phrase("No face signals"))
        self._hands = self._optional(HandReader, phrase("No hand signals"))
        self._census = self._optional(Census, phrase("No people and objects"))
        self.reset()

    def reset(self) -> None:
        """Forget the last picture, as after a gap in the stream."""
        self._before: Picture | None = None
        self._last_seen: tuple[float, Region] | None = None
        self._body: Body | None = None
        self._vouched: Region | None = None
        self._decoys: list[tuple[float, Region]] = []
        """Where something was taken for a head and was not, and when."""
        self._turns, self._failures = cycle(_TURNS), 0
        self._doubt = self._company = self._newcomer = False
        self._lose_her()

    def see(self, picture: Picture) -> View:
        if self._before is not None and self._before.grey.shape != picture.grey.shape:
            self.reset()
        if picture.brightness < TOO_DARK:
            self.reset()
            return View()
        if self._before is None:
            self._change = Change(picture)
        else:
            self._change.update(picture)
        before, change = self._before or picture, self._change
        stirred = change.cells("frame")
        # The last picture that differed is kept, so that a slow drift adds up until it shows.
        if stirred.any():
            self._before = picture
            change.mark("frame", picture.t)
        view = View()
        self._follow(before, picture, stirred)
        if self._body is None:
            self._search(picture)
        self._find_face(picture)
        self._verify(picture)
        view.company = self._count(picture)
        if (head := self._head) is None or self._doubt:
            return replace(view, doubt=self._doubt)
        self._last_seen = (picture.t, head)
        if not picture.in_zone(self._body.chest if self._body else head.centre, self.zone):
            return replace(view, out_of_zone=True)
        if self._hands:
            self._hands.follow(picture, change, self._body, head, covered=bool(self._faces and self._faces.covered))
        hands = list(self._hands.held.values()) if self._hands else []
        motion = share(stirred[self._outline]) if before is not picture else 0.0
        return replace(view, body=self._body, face=self._face, hands=hands, motion=motion)

    def _optional(self, make: Callable[[], T], loss: Phrase) -> T | None:
        try:
            return make()
        except MissingModelError as error:
            self.problems.append(error.explained(loss))
            return None

    @property
    def _face(self) -> Face | None:
        return self._faces.face if self._faces else None

    @property
    def _head(self) -> Region | None:
        if face := self._face:
            return replace(face.region, size=1.3 * face.region.size)
        return self._body.head if self._body else None

    @property
    def _points(self) -> Points | None:
        shown = [self._body.points[self._body.visible]] if self._body else []
        shown += [self._face.points[::60]] if self._face else []
        return np.concatenate(shown) if sum(map(len, shown)) else None

    @property
    def _outline(self) -> tuple[slice, slice]:
        points, head = self._points, self._head
        if points is None or head is None:
            return slice(0, 0), slice(0, 0)
        return self._change.box(points, 0.5 * (self._body.span if self._body else head.size))

    def _follow(self, before: Picture, picture: Picture, stirred: Image) -> None:
        change = self._change
        if self._faces and (face := self._face):
            near = stirred[change.box(face.region.centre[None], face.region.size / 2)]
            self._faces.follow(before, picture, stirred=bool(near.any()))
        if not (self._bodies and self._body):
            return
        outline, armed = self._outline, self._body.visible[parts.ELBOWS].any()

        def beyond_face(cells: Image) -> float:
            if face := self._face:
                cells[change.box(face.region.centre[None], face.region.size / 2)] = False
            # With no arm in view, only a large change can be one coming in.
            return share(cells[outline]) * (1 if armed or not self._face else 0.3)

        if change.due("pose", picture.t, POSE_EVERY_S, beyond_face):
            change.mark("pose", picture.t)
            self._body = self._bodies.read(picture, self._body.region)
            if (
                self._body
                and (face := self._face)
                and distance(self._body.head.centre, face.region.centre) > face.region.size
            ):
                self._body = None
            if self._body is None:
                self._failures = 0
        elif stirred[outline].any():
            self._body = parts.carried(self._body, before, picture)

    def _search(self, picture: Picture) -> None:
        """The detectors know upright people, so the picture is turned each way in turn."""
        change, fresh = self._change, self._failures < len(_TURNS)
        every = SEARCH_EVERY_S if self._face is None else POSE_EVERY_S | {"moving": 2.0}
        if not (fresh or change.due("search", picture.t, every, share)):
            return
        change.mark("search", picture.t)
        known = self._head or (
            self._last_seen[1] if self._last_seen and picture.t - self._last_seen[0] < LOST_AFTER_S else None
        )
        angle = known.angle if known and (self._face or not self._failures) else next(self._turns)
        self._failures += len(_TURNS) if self._face else 1
        where = Region.of(picture, self.zone, round(angle / (math.pi / 2)) * math.pi / 2)
        found = self._bodies.find(picture, where) if self._bodies else []
        decoys = [place for t, place in self._decoys if picture.t - t < DECOY_FOR_S]
        found = [
            each for each in found if all(distance(each.centre, place.centre) > place.size / 2 for place in decoys)
        ]
        if self._bodies and (her := self._pick(picture, found, known)):
            self._body = self._bodies.take(picture, her)
            change.mark("pose", picture.t)
        if (
            not found
            and self._faces
            and not self._face
            and (her := self._pick(picture, self._faces.find(picture, where), known))
        ):
            self._faces.take(picture, her)
        # Someone new is taken for her only once the room has been counted.
        self._newcomer = bool(self._head and not known)

    def _pick(self, picture: Picture, found: list[Detection], known: Region | None) -> Detection | None:
        if known and (self._company or self._face or len(found) > 1):
            found = [each for each in found if distance(each.centre, known.centre) < 0.6 * known.size]
        else:
            found = [each for each in found if picture.in_zone(each.centre, self.zone)]
        if found:
            self._doubt = len(found) > 1
        return found[0] if len(found) == 1 else None

    def _find_face(self, picture: Picture) -> None:
        if not (self._faces and self._body) or self._face or self._doubt:
            return
        head, change = self._body.head, self._change
        box = change.box(head.centre[None], head.size / 2)
        if (change.age("face", picture.t) > 5 or change.cells("face")[box].any()) and self._faces.search(picture, head):
            change.mark("face", picture.t)

    def _verify(self, picture: Picture) -> None:
        """A body with no face must also look like a person to the object detector: when found, and where it comes to
        rest.
        """
        body, vouched = self._body, self._vouched
        if body is None:
            self._vouched = None
        elif self._face or not self._census:
            self._vouched = body.region
        elif vouched is None or (self._change.age("frame", picture.t) > 1 and not _same_place(vouched, body.region)):
            if self._census.is_a_person(picture, body.region):
                self._vouched = body.region
            else:
                self._body, self._newcomer = None, False
                self._decoys = [*self._decoys[-4:], (picture.t, body.head)]

    def _count(self, picture: Picture) -> Company | None:
        change, outline = self._change, self._outline

        def beyond_her(cells: Image) -> float:
            # Someone who leans over her changes nothing beyond her outline, so her own movement counts a little.
            hers = bool(cells[outline].any())
            cells[outline] = False
            return max(share(cells), 1e-6 * hers)

        newcomer, self._newcomer = self._newcomer, False
        if not self._census or not (newcomer or change.due("census", picture.t, CENSUS_EVERY_S, beyond_her)):
            return None
        change.mark("census", picture.t)
        company = self._census.take(picture, self._points, self._head)
        inside = [place for place in company.people if picture.in_zone(place, self.zone)]
        if self._head and newcomer and inside:
            self._lose_her()
            self._last_seen, self._doubt, self._company = None, True, True
            return company
        if self._head:
            self._doubt = company.crowding
        else:
            # One of those in the zone is presumably she.
            self._doubt = len(inside) > 1
            company = replace(company, people=[p for p in company.people if not inside or p is not inside[0]])
        self._company = bool(company.people)
        return company

    def _lose_her(self) -> None:
        self._body = None
        if self._hands:
            self._hands.held = {}
        if self._faces:
            self._faces.face = None
