"""Pictures and sound from a file, a network camera or a device."""

import os
import time
from collections.abc import Iterator
from io import RawIOBase
from pathlib import Path
from typing import Any, Protocol

import av

from insension_hub.errors import HubError
from insension_hub.messages import addresses
from insension_hub.messages.phrases import Phrase, phrase, phrase_of
from insension_hub.perception.decoding import FRAMES_A_SECOND, PictureMaker, Sound, SoundMaker
from insension_hub.perception.pictures import Picture
from insension_hub.rules.sources import Camera

TIMEOUTS_S = (10.0, 3.0)
"""For opening and for each read."""
ALSA_SETTINGS = Path("/usr/share/alsa")
_UNTIMED = ("mjpeg", "mpjpeg", "jpeg_pipe")
"""These formats carry no times, and FFmpeg makes some up."""
_SINGLE_PICTURE = ("jpeg_pipe", "png_pipe", "image2")


class StreamError(HubError):
    """The text never holds a password."""

    def __init__(self, where: str, why: Phrase) -> None:
        super().__init__(phrase("{where}: {why}", where=where, why=why))


class Feed(Protocol):
    """Whatever gives pictures and sound, timed from its own start."""

    @property
    def has_sound(self) -> bool: ...

    @property
    def comes_in_bursts(self) -> bool:
        """Whether it arrives a second or more at a time, and so must be played out at its own pace."""

    @property
    def may_end(self) -> bool:
        """Whether its end is no fault, and it is simply opened again."""

    def __iter__(self) -> Iterator[Picture | Sound]: ...

    def close(self) -> None: ...


class Stream:
    """An open container."""

    def __init__(
        self, container: av.container.InputContainer, name: str, *, pictures: bool, sound: bool, live: bool
    ) -> None:
        self._container, self._name, self._live = container, name, live
        moving = [each for each in container.streams.video if not each.disposition & each.disposition.attached_pic]
        self.video = moving[0] if pictures and moving else None
        self.audio = container.streams.audio[0] if sound and container.streams.audio else None
        self.seconds = (container.duration or 0) / av.time_base
        self.has_sound = self.audio is not None
        self.comes_in_bursts = container.format.name.startswith(("hls", "mov"))
        self.may_end = container.format.name in _SINGLE_PICTURE
        start = None if live else container.start_time
        self.origin = None if start is None else start / av.time_base
        """The container's time that counts as 0. If it is None, the first frame sets it."""
        if self.video:
            self.video.thread_count = 1
        elif not self.audio:
            self.close()
            why = phrase("has no picture. Check the address") if pictures else phrase("has no sound. Check the address")
            raise StreamError(name, why)

    def close(self) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[Picture | Sound]:
        pictures, sounds = PictureMaker(every_key_frame=self._live), SoundMaker()
        untimed, opened, count = self._container.format.name in _UNTIMED, time.monotonic(), 0
        for frame in self._frames():
            self.origin = frame.time if self.origin is None else self.origin
            t = None if frame.time is None else max(0.0, frame.time - (self.origin or 0))
            if isinstance(frame, av.AudioFrame):
                yield from sounds.sounds(frame, t)
                continue
            if self._live and (untimed or t is None):
                t = time.monotonic() - opened
            yield from pictures.pictures(frame, count / FRAMES_A_SECOND if t is None else t)
            count += 1
        yield from sounds.rest()

    def _frames(self) -> Iterator[Any]:
        try:
            for packet in self._container.demux([each for each in (self.video, self.audio) if each]):
                try:
                    yield from packet.decode()
                except av.InvalidDataError:
                    continue  # A lost packet spoils a few frames and no more.
        except av.FFmpegError as error:
            raise _explained(error, self._name, live=self._live) from None


def is_file(source: str) -> bool:
    return not (addresses.is_network_address(source) or source.startswith(("alsa:", "/dev/")))


def open_file(path: str | Path, *, pictures: bool = True, sound: bool = True) -> Stream:
    if not Path(path).is_file():
        why = phrase("there is no such file. Give a file, a device or an address like rtsp://…")
        raise StreamError(addresses.host_only(str(path)), why)
    container = _open(str(Path(path).absolute()), str(path), {"protocol_whitelist": "file"}, live=False)
    return Stream(container, str(path), pictures=pictures, sound=sound, live=False)


def open_piped(content: RawIOBase, name: str, *, sound: bool) -> Stream:
    """Fragmented MP4, as it comes."""
    container = _open(content, name, {"analyzeduration": "1"}, "mp4")
    return Stream(container, name, pictures=True, sound=sound, live=True)


def open_source(camera: Camera, *, pictures: bool, sound: bool) -> Stream:
    source = camera.source.get_secret_value()
    if is_file(source):
        return open_file(source, pictures=pictures, sound=sound)
    name = addresses.host_only(source)
    if camera.is_sound_card:
        _point_alsa_at_its_settings(name)
        container = _open(source.removeprefix("alsa:"), name, {}, "alsa")
    elif source.startswith("/dev/"):
        container = _open(source, name, {}, "v4l2")
    else:
        try:
            location = camera.location()
        except addresses.AmbiguousAddressError as error:
            raise StreamError(name, phrase_of(error)) from None
        options = {"rtsp_transport": "tcp", "analyzeduration": "1000000", "tls_verify": str(int(camera.verify_ssl))}
        # Left to probe its rate, an MJPEG camera at two pictures a second would take too long to open.
        options |= {"fpsprobesize": "0", "probesize": "100000"} if location.startswith("http") else {}
        container = _open(location, name, options)
    return Stream(container, name, pictures=pictures, sound=sound, live=True)


def _point_alsa_at_its_settings(name: str) -> None:
    """The ALSA library in PyAV's wheel would look for them in the folder in which it was built."""
    os.environ.setdefault("ALSA_CONFIG_DIR", str(ALSA_SETTINGS))
    if not Path(os.environ.setdefault("ALSA_CONFIG_PATH", str(ALSA_SETTINGS / "alsa.conf"))).is_file():
        raise StreamError(name, phrase("ALSA's settings are missing. Install them: apt install libasound2-data"))


def _open(
    location: str | RawIOBase, name: str, options: dict[str, str], kind: str | None = None, *, live: bool = True
) -> av.container.InputContainer:
    timeout = TIMEOUTS_S if live and isinstance(location, str) else None
    try:
        return av.open(location, "r", format=kind, options=options, timeout=timeout)
    except (av.FFmpegError, ValueError) as error:
        raise _explained(error, name, live=live) from None


def _explained(error: Exception, name: str, *, live: bool) -> StreamError:
    said = getattr(error, "strerror", None) or phrase("it cannot be opened")
    if not live:
        why = phrase("{said}. Give a video or sound file", said=said)
    elif isinstance(error, av.ExitError):
        why = phrase("it stopped answering. Check its power and network")
    elif isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        why = phrase("it refused the login. Check `username` and `password`")
    elif name.startswith(("rtsps:", "https:")) and not isinstance(error, av.HTTPError | ConnectionError):
        why = phrase("{said}. If the camera signs its own certificate, set `verify_ssl: false`", said=said)
    else:
        why = phrase("{said}. Check its power, address and login", said=said)
    return StreamError(name, why)
