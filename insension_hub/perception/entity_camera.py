"""A camera that Home Assistant has: its stream with sound where there is one, and otherwise its stills.

Every request here ends by itself, since the Supervisor passes a reply on only once it has all of it.
"""

import io
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urljoin

import av
import m3u8
import niquests
from homeassistant_api import WebsocketClient
from homeassistant_api.errors import HomeassistantAPIError

from insension_hub.messages.phrases import phrase
from insension_hub.perception import streams
from insension_hub.perception.decoding import PictureMaker, Sound
from insension_hub.perception.pictures import Picture
from insension_hub.perception.streams import Feed, StreamError
from insension_hub.rules.settings import HomeAssistant

TIMEOUT_S = 20.0
"""Home Assistant answers the first request for a stream only once the camera has sent a key frame."""
STILL_EVERY_S = 0.5
TRY_THE_STREAM_AGAIN_S = 60.0
LOOK_FOR_PIECES_EVERY_S = 0.25
_CAN_STREAM = 2


class Core:
    """Home Assistant's HTTP interface, for one camera."""

    def __init__(self, home: HomeAssistant, entity: str) -> None:
        self.home, self.entity = home, entity
        self._session = niquests.Session()
        self._session.headers["Authorization"] = f"Bearer {home.token.get_secret_value()}"

    def close(self) -> None:
        self._session.close()

    def get(self, path: str) -> niquests.Response:
        try:
            return self._session.get(self.home.url + path, timeout=TIMEOUT_S).raise_for_status()
        except niquests.RequestException:
            why = phrase("Home Assistant gives no picture for it. Check the camera there, and its name")
            raise StreamError(self.entity, why) from None

    def playlist_path(self) -> str:
        try:
            with WebsocketClient(self.home.websocket, self.home.token.get_secret_value()) as socket:
                reply: Any = socket.recv_result_dict(socket.send("camera/stream", entity_id=self.entity))
        except (HomeassistantAPIError, OSError):
            raise StreamError(self.entity, phrase("Home Assistant cannot start its stream")) from None
        # The master playlist only names this one, and answers two segments later.
        return urljoin(str(reply["url"]), "playlist.m3u8")


def open_entity(home: HomeAssistant, entity: str, *, sound: bool) -> Feed:
    core = Core(home, entity)
    try:
        features = core.get(f"/api/states/{entity}").json()["attributes"].get("supported_features", 0)
        if features & _CAN_STREAM:
            with suppress(StreamError):
                return streams.open_piped(io.BufferedReader(_Pieces(core)), entity, sound=sound)
        return Stills(core, TRY_THE_STREAM_AGAIN_S if features & _CAN_STREAM else None)
    except BaseException:
        core.close()
        raise


class Stills:
    has_sound = comes_in_bursts = False
    may_end = True

    def __init__(self, core: Core, lasts: float | None) -> None:
        self._core, self._lasts = core, lasts
        self._next = self._fetch()

    def close(self) -> None:
        self._core.close()

    def __iter__(self) -> Iterator[Picture | Sound]:
        maker, opened = PictureMaker(), time.monotonic()
        while self._lasts is None or time.monotonic() - opened < self._lasts:
            asked = time.monotonic()
            yield from maker.pictures(self._next, asked - opened)
            time.sleep(STILL_EVERY_S)
            self._next = self._fetch()

    def _fetch(self) -> av.VideoFrame:
        content = self._core.get(f"/api/camera_proxy/{self._core.entity}").content or b""
        try:
            with closing(av.open(io.BytesIO(content), "r")) as still:
                return next(still.decode(video=0))
        except (av.FFmpegError, LookupError, StopIteration):
            raise StreamError(
                self._core.entity, phrase("its still is no picture. Check it in Home Assistant")
            ) from None


class _Pieces(io.RawIOBase):
    """An HLS stream as one endless file.

    FFmpeg's own reader waits for whole segments, which are six seconds long. Their parts come every second.
    """

    def __init__(self, core: Core) -> None:
        self._core, self._path = core, core.playlist_path()
        self._pieces = self._follow()
        self._unread = memoryview(next(self._pieces))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            self._unread = memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size

    def _follow(self) -> Iterator[bytes]:
        """From the latest key frame on. It ends where the camera has restarted or stalled, or we have fallen behind."""
        playlist = self._playlist()
        yield self._fetch(playlist.segment_map[0].uri)
        taken: str | None = None
        news_at = time.monotonic()
        while time.monotonic() - news_at < TIMEOUT_S:
            pieces = _pieces_of(playlist)
            names = [name for name, _, _ in pieces]
            if taken is None:
                first = max((place for place, (_, key, _) in enumerate(pieces) if key), default=len(pieces))
            elif taken in names:
                first = names.index(taken) + 1
            else:
                return
            for name, _, after_a_restart in pieces[first:]:
                if after_a_restart and taken is not None:
                    return
                taken, news_at = name, time.monotonic()
                yield self._fetch(name)
            time.sleep(LOOK_FOR_PIECES_EVERY_S)
            playlist = self._playlist()

    def _playlist(self) -> m3u8.M3U8:
        return m3u8.loads(self._core.get(self._path).text or "")

    def _fetch(self, name: str) -> bytes:
        return self._core.get(urljoin(self._path, name)).content or b""


def _pieces_of(playlist: m3u8.M3U8) -> list[tuple[str, bool, bool]]:
    """Each piece's name, whether it starts with a key frame, and whether the camera restarted just before it."""
    if playlist.part_inf is None:
        return [(each.uri, True, bool(each.discontinuity)) for each in playlist.segments if each.uri]
    return [
        (part.uri, place == 0, place == 0 and bool(segment.discontinuity))
        for segment in playlist.segments
        for place, part in enumerate(segment.parts)
    ]
