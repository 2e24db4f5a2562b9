"""Landmarks and live signals drawn over the picture, for placing a camera. Only this ever shows or saves a picture."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from insension_hub.errors import HubError
from insension_hub.messages.words import PRESENT, spoken
from insension_hub.perception.decoding import FRAMES_A_SECOND
from insension_hub.perception.pictures import Image, Picture, Zone
from insension_hub.perception.tracking import View

WINDOW = "window"
_BONES = ((11, 12), (11, 13), (13, 15), (12, 14), (14, 16), (11, 23), (12, 24), (23, 24), (23, 25), (24, 26))
_HEIGHT, _PANEL, _ROW = 600, 240, 15
_WHITE, _GREY, _GREEN, _AMBER = (240, 240, 240), (130, 130, 130), (70, 220, 150), (255, 190, 60)


def draw(picture: Picture, view: View, signs: dict[str, float], zone: Zone | None, advice: str) -> Image:
    scale = _HEIGHT / picture.height
    width = round(picture.width * scale / 2) * 2
    canvas = np.full((_HEIGHT + 30, width + _PANEL, 3), 24, np.uint8)
    shown = cv2.convertScaleAbs(cv2.resize(picture.rgb, (width, _HEIGHT)), alpha=picture.gain)

    def at(point: Any) -> tuple[int, int]:
        return int(point[0] * scale), int(point[1] * scale)

    if zone:
        cv2.rectangle(
            shown,
            (int(zone[0] * width), int(zone[1] * _HEIGHT)),
            (int(zone[2] * width), int(zone[3] * _HEIGHT)),
            _AMBER,
            2,
        )
    for one, other in _BONES if view.body else ():
        if view.body and view.body.visible[[one, other]].all():
            cv2.line(shown, at(view.body.points[one]), at(view.body.points[other]), _GREEN, 3, cv2.LINE_AA)
    for point in view.face.points[::3] if view.face else ():
        cv2.circle(shown, at(point), 1, _WHITE, -1)
    for point in (point for hand in view.hands for point in hand.points):
        cv2.circle(shown, at(point), 3, _AMBER, -1)
    canvas[:_HEIGHT, :width] = shown
    for row, (name, strength) in enumerate(signs.items(), 1):
        colour, y = _GREEN if strength >= PRESENT else _GREY, row * _ROW
        cv2.putText(canvas, spoken(name), (width + 8, y), cv2.FONT_HERSHEY_SIMPLEX, 0.42, colour, 1, cv2.LINE_AA)
        cv2.rectangle(canvas, (width + 160, y - 8), (width + 161 + int(70 * strength), y), colour, -1)
    cv2.putText(
        canvas, f"{picture.t:.1f} s  {advice}", (8, _HEIGHT + 20), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _WHITE, 1, cv2.LINE_AA
    )
    return canvas


class Video:
    def __init__(self, path: Path) -> None:
        path.touch()
        try:
            self._container = av.open(str(path), "w")
            self._stream = self._container.add_stream("libx264", FRAMES_A_SECOND, {"preset": "veryfast"})
        except (av.FFmpegError, ValueError):
            raise HubError(f"{path}: cannot write this kind of file. Give a name that ends in .mp4") from None
        self._count = 0

    def show(self, canvas: Image, t: float) -> None:
        if not self._count:
            self._stream.height, self._stream.width = canvas.shape[:2]
        frame = av.VideoFrame.from_ndarray(canvas, "rgb24")
        frame.pts, frame.time_base = max(self._count, round(t * FRAMES_A_SECOND)), Fraction(1, FRAMES_A_SECOND)
        self._count = frame.pts + 1
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._count:
            self._container.mux(self._stream.encode())
        self._container.close()


class Window:
    def __init__(self) -> None:
        try:
            import tkinter
        except ImportError:
            raise HubError("This Python has no Tk, so it cannot open a window. Use --overlay FILE.mp4") from None
        try:
            self._root = tkinter.Tk(className="INSENSION Hub")
        except tkinter.TclError:
            raise HubError("There is no screen to open a window on. Use --overlay FILE.mp4") from None
        self._photo, self._closed = tkinter.PhotoImage(), False
        tkinter.Label(self._root, image=self._photo).pack()
        self._root.protocol("WM_DELETE_WINDOW", lambda: setattr(self, "_closed", True))

    def show(self, canvas: Image, t: float) -> None:
        self._photo.configure(data=b"P6 %d %d 255 " % canvas.shape[1::-1] + canvas.tobytes())
        self._root.update()
        if self._closed:
            raise KeyboardInterrupt

    def close(self) -> None:
        self._root.destroy()
