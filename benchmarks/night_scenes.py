"""Simulated night pictures, made from a real one of someone lying down. They only resemble infrared."""

import json

import cv2
import numpy as np

from insension_hub.perception.pictures import Picture


class Bed:
    def __init__(self, path):
        self.lit = cv2.imread(str(path))[..., ::-1].astype(np.float32)
        self.box = np.array(json.loads(path.with_suffix(".json").read_text())["box"]) / 100
        self.zone = tuple(np.clip(np.add(self.box, [-0.06, -0.1, 0.06, 0.1]), 0, 1).tolist())
        height, width = self.lit.shape[:2]
        self.edges = (self.box * (width, height, width, height)).astype(int)
        random = np.random.default_rng(0)
        folds = cv2.GaussianBlur(random.normal(size=(height + 40, width + 40)).astype(np.float32), (0, 0), 6)
        self.blanket = (140 + 30 * folds / folds.std())[..., None].repeat(3, 2)
        self.noise = random.normal(0, 3, (7, height, width, 1)).astype(np.float32)

    def covered(self, share=1.0, shift=0.0):
        """With a blanket drawn over this share of her, and moved by some pixels."""
        left, top, right, bottom = self.edges
        picture, end, moved = self.lit.copy(), round(left + share * (right - left)), 20 + round(shift)
        picture[top:bottom, left:end] = self.blanket[top + 20 : bottom + 20, left + moved : end + moved]
        return picture

    def without_her(self):
        left, top, right, bottom = self.edges
        hole = np.zeros(self.lit.shape[:2], np.uint8)
        hole[max(0, top - 6) : bottom + 6, max(0, left - 6) : right + 6] = 1
        return cv2.inpaint(self.lit.astype(np.uint8), hole, 5, cv2.INPAINT_NS).astype(np.float32)

    def carried_out(self, steps=40):
        left, top, right, bottom = self.edges
        empty, her = self.without_her(), self.lit[top:bottom, left:right]
        for start in np.linspace(left, empty.shape[1], steps).astype(int):
            picture = empty.copy()
            picture[top:bottom, start : start + right - left] = her[:, : empty.shape[1] - start]
            yield picture

    def tucked_in(self):
        yield from [self.lit] * 50
        yield from map(self.covered, np.linspace(0, 1, 25))

    def filmed(self, pictures):
        """Ten a second, with a sensor's noise."""
        for number, picture in enumerate(pictures):
            rgb = np.clip(picture + self.noise[number % len(self.noise)], 0, 255).astype(np.uint8)
            yield Picture(number / 10, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), rgb.copy)


def at_night(picture):
    return (0.6 * cv2.blur(picture.mean(axis=2), (2, 2)))[..., None].repeat(3, 2)


def with_distractions(picture, number):
    """A television's flicker, a curtain that sways at the top, and a clock."""
    picture = picture * (1 + 0.15 * np.sin(number * 1.7) * np.linspace(0.3, 1, picture.shape[1])[:, None])
    picture[:60, :120] = np.roll(picture[:60, :120], round(12 * np.sin(number / 3)), axis=1)
    return cv2.putText(
        picture.clip(0, 255).astype(np.uint8), f"02:14:{number // 10:02}", (480, 24), 0, 0.8, (255, 255, 255), 2
    )
