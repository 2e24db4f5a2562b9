"""Who and what else is in the room. Others are counted, and nobody is identified."""

from dataclasses import dataclass

import cv2
import numpy as np

from insension_hub.messages.words import word
from insension_hub.perception import model_files
from insension_hub.perception.networks import Detector, Network
from insension_hub.perception.pictures import Image, Picture, Points, Region, distance

SURE_OF_A_PERSON, SURE_OF_A_THING, SURE_OF_A_FACE = 0.58, 0.55, 0.65
MAYBE_A_PERSON = 0.35
_PLAIN_WORDS = {"sports_ball": "ball", "cell_phone": "phone", "dining_table": "table", "potted_plant": "plant"}


@dataclass(frozen=True)
class Company:
    people: list[Points]
    """Where each one's head or middle is."""
    objects: dict[str, float]
    crowding: bool
    """Another face is so near hers that they could be mixed up."""


class Census:
    def __init__(self) -> None:
        self._things = Network(model_files.OBJECTS)
        self._faces = Detector("face_detection_full_range_sparse.tflite", [(48, 1)])
        names = map(word, self._things.beside("labelmap.txt").decode().splitlines())
        self._names = [_PLAIN_WORDS.get(name, name) for name in names]

    def is_a_person(self, picture: Picture, upright: Region) -> bool:
        """The pose network will find a person in a table's foot. This one, which needs people upright, will not."""
        boxes, names, scores = self._detect(upright.cut(picture.rgb, self._things.side), picture.gain)
        middle = np.array([[0.4, 0.2], [0.6, 0.6]])
        found = zip(boxes, names, scores, strict=True)
        return any(
            name == "person" and score >= MAYBE_A_PERSON and _overlap(box, middle) > 0.3 for box, name, score in found
        )

    def person_in_the_middle(self, rgb: Image, view: Region, mirrored: bool = False) -> tuple[float, Points] | None:
        """The best score, with its box in shares of the view."""
        boxes, names, scores = self._detect(view.cut(rgb, self._things.side)[:, :: -1 if mirrored else 1], 1)
        middle = np.array([[0.35, 0.35], [0.65, 0.65]])
        found = zip(boxes, names, scores.tolist(), strict=True)
        return next(((s, box) for box, name, s in found if name == "person" and _overlap(box, middle) > 0.3), None)

    def _detect(self, pixels: Image, gain: float) -> tuple[Points, list[str], Points]:
        boxes, kinds, scores, _ = self._things.run(cv2.convertScaleAbs(pixels, alpha=gain))
        names = [self._names[int(kind)] if 0 <= kind < len(self._names) else "" for kind in kinds]
        return boxes.reshape(-1, 2, 2)[:, :, ::-1], names, scores

    def take(self, picture: Picture, her: Points | None, head: Region | None) -> Company:
        """`her` holds points on the resident, if she is being followed."""
        boxes, names, scores = self._detect(cv2.resize(picture.rgb, (self._things.side,) * 2), picture.gain)
        boxes = boxes * (picture.width, picture.height)
        objects = {
            name: round(float(score), 2)
            for name, score in zip(names[::-1], scores[::-1], strict=True)
            if score >= SURE_OF_A_THING
        }
        objects.pop("person", None)
        people = [(box, score) for box, name, score in zip(boxes, names, scores, strict=True) if name == "person"]
        bodies: list[Points] = []
        for box, score in people:
            # One person is often reported again as boxes inside each other, which would invent a carer.
            if score >= SURE_OF_A_PERSON and all(_overlap(box, other) < 0.3 for other in bodies):
                bodies.append(box)
        if her is not None:
            outline = np.array([her.min(axis=0), her.max(axis=0)])
            bodies = [box for box in bodies if _overlap(box, outline) < 0.3 and _inside(her, box).mean() < 0.25]
        # A face counts only on a body, so that a photograph on the wall is nobody.
        faces = [
            face.centre
            for face in (self._faces.find(picture, Region.of(picture, None), SURE_OF_A_FACE) if people else ())
            if any(score > 0.4 and _inside(face.centre, box) for box, score in people)
            and not (head and distance(face.centre, head.centre) < 0.45 * head.size)
        ]
        crowding = head is not None and any(distance(face, head.centre) < 0.8 * head.size for face in faces)
        return Company(faces if len(faces) > len(bodies) else [box.mean(axis=0) for box in bodies], objects, crowding)


def _inside(points: Points, box: Points) -> Points:
    return np.asarray(((points >= box[0]) & (points <= box[1])).all(axis=-1))


def _overlap(one: Points, other: Points) -> float:
    """As a share of the smaller box."""
    shared = np.maximum(np.minimum(one[1], other[1]) - np.maximum(one[0], other[0]), 0).prod()
    return float(shared / (min((one[1] - one[0]).prod(), (other[1] - other[0]).prod()) + 1e-6))
