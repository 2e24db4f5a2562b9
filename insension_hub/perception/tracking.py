"""Following the resident through the pictures, and deciding which networks each one needs.

She is the only person in the zone, other than those who walk, when she is found, and is then followed. With several and
no track, or another face close to hers, nothing is attributed to her.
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
from insension_hub.perception.pictures import Image, Picture, Points, Region, Zone, changed_cells, distance
from insension_hub.perception.place import Place
from insension_hub.perception.sleeper import SleeperFinder
from insension_hub.perception.walkers import LYING, Gait, Walkers, lean

TOO_DARK = 12
POSE_EVERY_S = {"moving": 0.5, "stirring": 2.0, "still": 10.0}
SEARCH_EVERY_S = {"moving": 0.5, "stirring": 1.0, "still": 5.0}
CENSUS_EVERY_S = {"moving": 5.0, "stirring": 15.0, "still": 60.0}
SLEEPER_EVERY_S = {"moving": 5.0, "stirring": 15.0, "still": 120.0}
THERE_FROM_THE_START_S = 0.7
AT_REST_AFTER_S = 2.0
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
    covered: bool = False
    """She is in her place, and only her movement can be seen."""
    walkers: int = 0


def _same_place(one: Region, other: Region) -> bool:
    return distance(one.centre, other.centre) < 0.3 * one.size and 0.6 < one.size / other.size < 1.6


class Tracker:
    def __init__(self, zone: Zone | None, *, walks: bool = False) -> None:
        self.zone, self._walks, self._place = zone, walks, Place(zone)
        self.problems: list[Phrase] = []
        self._bodies = self._optional(BodyReader, phrase("No body signals"))
        self._faces = self._optional(FaceReader, phrase("No face signals"))
        self._hands = self._optional(HandReader, phrase("No hand signals"))
        self._census = self._optional(Census, phrase("No people and objects"))
        self._sleeper = SleeperFinder(self._census, zone) if self._census and zone else None
        self._dark_since: float | None = None
        self.said_to_be_there: bool | None = None
        """By a bed sensor or a carer."""
        self._last_said: bool | None = None
        self.reset()

    def reset(self, blind_for: float = 0.0) -> None:
        """Forget the last picture, as after a gap in the stream. Her place is kept through a short one."""
        self._place.go_blind(blind_for)
        self._walkers = Walkers(self._bodies)
        self._gait: Gait | None = None
        self._left_at: float | None = None
        if self._sleeper:
            self._sleeper.start_again()
        self._before: Picture | None = None
        self._last_seen: tuple[float, Region] | None = None
        self._body: Body | None = None
        self._vouched: Region | None = None
        self._decoys: list[tuple[float, Region]] = []
        """Where something was taken for a head and was not, and when."""
        self._turns, self._failures, self._counted_walkers = cycle(_TURNS), 0, 0
        self._doubt = self._company = self._newcomer = False
        self._lose_her()

    def is_at_rest(self, t: float) -> bool:
        """Nothing in the picture has stirred for a while, or it is too dark to see."""
        if self._before is None:
            return self._dark_since is not None
        return min(t - self._began, self._change.age("frame", t)) > AT_REST_AFTER_S and not self._walkers.in_view

    def see(self, picture: Picture) -> View:
        if self._before is not None and self._before.grey.shape != picture.grey.shape:
            self.reset()
        if picture.brightness < TOO_DARK:
            self._dark_since = picture.t if self._dark_since is None else self._dark_since
            self.reset(picture.t - self._dark_since)
            return View()
        self._dark_since = None
        if self._before is None:
            self._change, self._began, self._t = Change(picture), picture.t, picture.t
        else:
            self._change.update(picture)
        elapsed, self._t = min(1.0, max(0.0, picture.t - self._t)), picture.t
        before, change = self._before or picture, self._change
        stirred, earlier = change.cells("frame"), change.as_marked("frame")
        # The last picture that differed is kept, so that a slow drift adds up until it shows.
        if stirred.any():
            self._before = picture
            change.mark("frame", picture.t)
        self._walkers.follow(picture, change)
        self._follow(before, picture, stirred)
        if self._body is None:
            self._search(picture)
        self._verify_gait(picture)
        self._find_face(picture)
        self._verify(picture)
        view = View(company=self._count(picture), doubt=self._doubt, walkers=len(self._walkers.in_view))
        head = self._head
        if head:
            self._last_seen = (picture.t, head)
        if (
            not head
            or self._doubt
            or (self._gait and self._gait.is_in_doubt(self._body, picture.t, has_face=bool(self._face)))
        ):
            return self._from_her_place(view, before, picture, elapsed, earlier if stirred.any() else None)
        # A camera close to her face can only guess where her chest is.
        middle = self._body.chest if self._body and picture.contains(self._body.chest) else head.centre
        in_zone = picture.in_zone(middle, self.zone)
        whole = self._body.points if self._body else head.centre + np.array([[-1], [1]]) * head.size
        if self._body or self._place.box is None:
            self._place.saw(picture, whole, in_zone=in_zone, lying=bool(self._body and lean(self._body) > LYING))
        self._left_at = None if in_zone else picture.t
        if not in_zone:
            return replace(view, out_of_zone=True)
        if self._hands:
            self._hands.follow(picture, change, self._body, head, covered=bool(self._faces and self._faces.covered))
        hands = list(self._hands.held.values()) if self._hands else []
        motion = share(stirred[self._outline]) if before is not picture else 0.0
        return replace(view, body=self._body, face=self._face, hands=hands, motion=motion)

    def _from_her_place(
        self, view: View, before: Picture, picture: Picture, elapsed: float, earlier: Image | None
    ) -> View:
        """`earlier` is the last thumbnail that differed, if this picture differs from it."""
        said, last_said, self._last_said = self.said_to_be_there, self._last_said, self.said_to_be_there
        if said:
            self._place.assume_her()
        elif said is False and last_said and self._place.is_in_zone:
            self._place.forget()
        if not self._place.holds_her(before, picture, elapsed, stirred=earlier is not None):
            self._look_for_a_sleeper(picture, earlier)
            return view
        if not self._place.is_in_zone:
            return replace(view, out_of_zone=True)
        # Whoever is at her bed moves more than she does.
        if earlier is None or self._head or self._doubt or self._is_attended(picture):
            return replace(view, covered=not self._doubt)
        return replace(view, covered=True, motion=self._place.motion(earlier, self._change.now, picture.gain))

    def _verify_gait(self, picture: Picture) -> None:
        if self._walks or not (self._gait and self._body and self._gait.walks(self._body)):
            return
        self._walkers.add(self._body)
        self._lose_her()
        self._last_seen, self._newcomer = None, False
        if not self._place.lying:  # Otherwise the track has slipped from her to someone who leant over her.
            self._place.forget()

    def _is_attended(self, picture: Picture) -> bool:
        box = self._place.box
        shares = (body.points / (picture.width, picture.height) for body in self._walkers.in_view)
        return box is not None and any(((each >= box[0]) & (each <= box[1])).all(axis=1).any() for each in shares)

    def _look_for_a_sleeper(self, picture: Picture, earlier: Image | None) -> None:
        sleeper, change = self._sleeper, self._change
        if not sleeper:
            return
        corners = np.reshape(self.zone or (), (2, 2)) * (picture.width, picture.height)
        zone = change.box(corners, 0)
        moving = earlier is not None and share(changed_cells(earlier, change.now, picture.gain)[zone]) > 0.03
        # A bed that she was seen to leave stays empty until something has moved there again.
        if moving and self._left_at is not None and picture.t - self._left_at > LOST_AFTER_S:
            self._left_at = None
        if self._head or self._doubt or self._walkers.in_view or moving or self._left_at is not None:
            sleeper.start_again()
        elif change.due("sleeper", picture.t, SLEEPER_EVERY_S, lambda cells: share(cells[zone])) and sleeper.has_enough(
            picture
        ):
            change.mark("sleeper", picture.t)
            if (found := sleeper.find(picture)) is not None:
                self._place.saw(picture, found, in_zone=True, lying=True, at_rest=True)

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
        anybody, found = bool(found), [each for each in found if not self._walkers.is_one(each)]
        if self._bodies and (her := self._pick(picture, found, known)):
            self._body = self._bodies.take(picture, her)
            change.mark("pose", picture.t)
            if self._body and self._walkers.take_back(self._body, picture):
                self._body = None
        # A picture that has never changed is searched again and again, and at last noise makes a face of a fold.
        is_stale = not known and change.age("frame", picture.t) >= picture.t - self._began > LOST_AFTER_S
        if (
            not (anybody or self._walkers.in_view or is_stale)
            and self._faces
            and not self._face
            and (her := self._pick(picture, self._faces.find(picture, where), known))
        ):
            self._faces.take(picture, her)
        # Someone new is taken for her only once the room has been counted.
        self._newcomer = bool(self._head and not known)
        if self._newcomer and not self._walks:
            self._gait = Gait(picture.t, arrived=picture.t - self._began > THERE_FROM_THE_START_S)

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
        counted, self._counted_walkers = self._counted_walkers, len(self._walkers.in_view)
        anew = newcomer or counted != self._counted_walkers
        if not self._census or not (anew or change.due("census", picture.t, CENSUS_EVERY_S, beyond_her)):
            return None
        change.mark("census", picture.t)
        company = self._census.take(picture, self._points, self._head)
        inside = [place for place in company.people if picture.in_zone(place, self.zone)]
        walking = self._walkers.in_view
        inside = [p for p in inside if all(distance(p, body.chest) > 2 * body.span for body in walking)]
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
        missed = [body.chest for body in walking][len(company.people) :]
        company = replace(company, people=[*company.people, *missed])
        self._company = bool(company.people)
        return company

    def _lose_her(self) -> None:
        self._body = None
        if self._hands:
            self._hands.held = {}
        if self._faces:
            self._faces.face = None
