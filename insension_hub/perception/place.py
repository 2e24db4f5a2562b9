"""She is where she was last seen at rest, under covers and in the dark, until she is seen to leave."""

import cv2
import numpy as np

from insension_hub.messages.words import HOUR, MINUTE
from insension_hub.perception import pictures
from insension_hub.perception.pictures import Image, Picture, Points, Zone

AT_REST_S, AT_REST_SHARE = 2.0, 0.12
LEFT_SHARE = 0.35
"""Of her own length."""
FOLLOWED_S = 20.0
LONGEST_BLIND_S = 10 * MINUTE
LONGEST_WITHOUT_A_STIR_S = 4 * HOUR
"""After that, an empty bed is likelier than a sleeper."""
LONGEST_OUT_OF_ZONE_S = MINUTE
_PATCH = 15
_SMALLEST_CHANGE = 5.0


class Place:
    def __init__(self, zone: Zone | None) -> None:
        self._zone = np.reshape(zone or (0, 0, 1, 1), (2, 2))
        self.box: Points | None = None
        """Two corners, as shares of the picture."""
        self.is_in_zone = self.lying = self._was_leaving = False
        self._rest: Points | None = None
        self._latest: Points = np.zeros(2)
        self._settling: tuple[float, Points] | None = None
        self._unseen_s = self._quiet_s = 0.0
        self._marks: _Marks | None = None

    def saw(self, picture: Picture, points: Points, *, in_zone: bool, lying: bool, at_rest: bool = False) -> None:
        size = np.array([picture.width, picture.height])
        self._latest, length = points.mean(axis=0) / size, float(np.ptp(points, axis=0).max())
        self._unseen_s, self._quiet_s, self._marks = 0.0, 0.0, None
        self._was_leaving = self.is_in_zone and not in_zone
        if not self._settling or np.hypot(*((self._latest - self._settling[1]) * size)) > AT_REST_SHARE * length:
            self._settling = (picture.t, self._latest)
        if at_rest or picture.t - self._settling[0] >= AT_REST_S:
            corners = np.array([points.min(axis=0) - 0.08 * length, points.max(axis=0) + 0.08 * length]) / size
            self.box = np.clip(corners, *(self._zone if in_zone else (0, 1)))
            self._rest, self.is_in_zone, self.lying = self._latest, in_zone, lying

    def assume_her(self) -> None:
        """Something other than the camera says that she is in her zone."""
        self._quiet_s = 0.0
        if self.box is None:
            self.box, self.is_in_zone, self.lying = self._zone.astype(float), True, True
            self._rest = self._latest = self._zone.mean(axis=0)
            self._unseen_s = FOLLOWED_S

    def forget(self) -> None:
        self.box = self._rest = self._settling = self._marks = None

    def go_blind(self, seconds: float) -> None:
        """The stream has stopped, or the room has been too dark, for this long in all."""
        self._settling = self._marks = None
        self._unseen_s = max(self._unseen_s, FOLLOWED_S)
        if seconds > LONGEST_BLIND_S:
            self.forget()

    def holds_her(self, before: Picture, picture: Picture, elapsed: float, *, stirred: bool) -> bool:
        """Ask at each picture in which she is not seen."""
        if self.box is None or self._rest is None:
            return False
        size = np.array([picture.width, picture.height])
        length = float((np.ptp(self.box, axis=0) * size).max())
        far, moved = LEFT_SHARE * length, np.hypot(*((self._latest - self._rest) * size))
        if not self._unseen_s:
            self._marks = _Marks(before, self.box * size)
        self._settling = None
        self._unseen_s, self._quiet_s = self._unseen_s + max(elapsed, 1e-6), self._quiet_s + elapsed
        if self._unseen_s > FOLLOWED_S or abs(picture.brightness - before.brightness) > 0.15 * before.brightness:
            self._marks = None
        if (
            moved > far
            # At the picture's edge she is lost from view before she has gone far.
            or (self._was_leaving and moved > AT_REST_SHARE * length)
            or (self._marks and stirred and self._marks.have_gone(before, picture, far))
            or self._quiet_s > LONGEST_WITHOUT_A_STIR_S
            or (self._unseen_s > LONGEST_OUT_OF_ZONE_S and not self.is_in_zone)
        ):
            self.forget()
        return self.box is not None

    def motion(self, before: Image, after: Image, gain: float) -> float:
        """The share of her place that differs between two thumbnails, other than through a change of light."""
        assert self.box is not None
        (left, top), (right, bottom) = (self.box * after.shape[::-1]).round().astype(int)
        # Light from a lamp or a television changes a whole neighbourhood by one factor. Movement shifts its pattern.
        relit = (before + 1) * cv2.blur(after + 1, (7, 7)) / cv2.blur(before + 1, (7, 7)) - 1
        changed = pictures.changed_cells(relit.astype(np.float32), after, gain, _SMALLEST_CHANGE)
        hers = changed[top:bottom, left:right]
        elsewhere = (changed.sum() - hers.sum()) / max(1, changed.size - hers.size)
        moved = float(hers.mean()) if hers.size else 0.0
        if moved <= 2 * elsewhere:  # The camera has switched to infrared, or has been knocked.
            return 0.0
        self._quiet_s *= moved < 0.02
        return moved


class _Marks:
    """Spots on her, followed from the moment she is lost. Covers hide them, and being carried takes them along."""

    def __init__(self, picture: Picture, box: Points) -> None:
        (left, top), (right, bottom) = box.astype(int)
        part = picture.grey[top:bottom, left:right]
        found = cv2.goodFeaturesToTrack(part, 60, 0.03, 6) if min(part.shape) > _PATCH else None
        self._start = np.zeros((0, 2), np.float32) if found is None else (found[:, 0] + [left, top]).astype("f4")
        self._now, self._count = self._start.copy(), len(self._start)
        self._looks = self._patches(picture, self._start)

    def have_gone(self, before: Picture, picture: Picture, far: float) -> bool:
        if not len(self._now):
            return False
        moved, found, _ = cv2.calcOpticalFlowPyrLK(before.grey, picture.grey, self._now, self._now.copy())
        kept = (found[:, 0] > 0) & ((self._patches(picture, moved) * self._looks).sum(axis=1) > 0.7)
        self._start, self._now, self._looks = self._start[kept], moved[kept], self._looks[kept]
        leaving = ~picture.contains(self._now + 0.5 * (self._now - self._start))
        travelled = np.hypot(*(self._now - self._start).T)
        return bool(((travelled > far) | (leaving & (travelled > far / 3))).sum() >= max(4, 0.12 * self._count))

    @staticmethod
    def _patches(picture: Picture, spots: Points) -> Image:
        cut = [cv2.getRectSubPix(picture.grey, (_PATCH, _PATCH), tuple(spot)).ravel() for spot in spots.tolist()]
        patches = np.array(cut, np.float32).reshape(len(spots), _PATCH**2)
        patches -= patches.sum(axis=1, keepdims=True) / _PATCH**2
        return np.asarray(patches / (np.linalg.norm(patches, axis=1, keepdims=True) + 1e-6))
