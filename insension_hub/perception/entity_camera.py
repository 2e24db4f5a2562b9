"""A camera that Home Assistant has: its stream with sound where there is one, and otherwise its stills.

Every request here ends by itself, since the Supervisor passes a reply on only once it has all of it.
"""

import io
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import dropwhile
from typing import Any, NamedTuple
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
from insension_hub.perception.streams import Feed, Stream, StreamError
from insension_hub.rules.settings import HomeAssistant

TIMEOUT_S = 20.0
"""Home Assistant answers the first request for a stream only once the camera has sent a key frame."""
STILL_EVERY_S = 0.5
TRY_THE_STREAM_AGAIN_S = 30.0
NEW_STILL_WITHIN_S = 12.0
LOOK_FOR_PIECES_EVERY_S = 0.25
ONE_FILE_LASTS_S = 60.0
"""FFmpeg keeps an index of every frame of an MP4 file, so an endless one would fill the memory."""
_CAN_STREAM = 2

logging.getLogger("homeassistant_api").setLevel(logging.WARNING)  # It reports every message.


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
        token, session = self.home.token.get_secret_value(), niquests.Session(timeout=TIMEOUT_S)
        try:
            with WebsocketClient(self.home.websocket, token, session=session) as socket:
                reply: Any = socket.recv_result_dict(socket.send("camera/stream", entity_id=self.entity))
        except (HomeassistantAPIError, OSError):
            raise StreamError(self.entity, phrase("Home Assistant cannot start its stream")) from None
        # The master playlist only names this one, and answers two segments later.
        return urljoin(str(reply["url"]), "playlist.m3u8")


def open_entity(home: HomeAssistant, entity: str, *, sound: bool) -> Feed:
    core = Core(home, entity)
    try:
        state = core.get(f"/api/states/{entity}").json()
        can_stream = bool(state["attributes"].get("supported_features", 0) & _CAN_STREAM)
        # A camera whose stream has failed stays `unavailable` until its stream is asked for again.
        if can_stream:
            with suppress(StreamError):
                return Streamed(core, sound=sound)
        return Stills(core, instead_of_a_stream=can_stream)
    except BaseException:
        core.close()
        raise


class Stills:
    has_sound = comes_in_bursts = False
    may_end = True

    def __init__(self, core: Core, *, instead_of_a_stream: bool) -> None:
        self._core = core
        self._over = threading.Event()
        self._still = self._fetch()
        if instead_of_a_stream:
            self._wait_for_a_new_still()
            threading.Thread(target=self._end_once_it_streams, name="stream probe", daemon=True).start()

    def close(self) -> None:
        self._over.set()
        self._core.close()

    def __iter__(self) -> Iterator[Picture | Sound]:
        maker, opened = PictureMaker(), time.monotonic()
        while True:
            yield from maker.pictures(self._decoded(), time.monotonic() - opened)
            if self._over.wait(STILL_EVERY_S):
                return
            self._still = self._fetch()

    def _end_once_it_streams(self) -> None:
        """A try can take 20 s, and the stills must go on meanwhile."""
        with closing(Core(self._core.home, self._core.entity)) as core:
            while not self._over.is_set():
                with suppress(StreamError):
                    if next(_Playlist(core).follow(), None):
                        self._over.set()
                self._over.wait(TRY_THE_STREAM_AGAIN_S)

    def _wait_for_a_new_still(self) -> None:
        """Home Assistant goes on giving the last picture of a camera that has died."""
        first, give_up = self._still, time.monotonic() + NEW_STILL_WITHIN_S
        while self._still == first:
            if time.monotonic() > give_up:
                why = phrase("Home Assistant gets no new picture from it. Check its power and network")
                raise StreamError(self._core.entity, why)
            time.sleep(STILL_EVERY_S)
            self._still = self._fetch()

    def _fetch(self) -> bytes:
        return self._core.get(f"/api/camera_proxy/{self._core.entity}").content or b""

    def _decoded(self) -> av.VideoFrame:
        try:
            with closing(av.open(io.BytesIO(self._still), "r")) as still:
                return next(still.decode(video=0))
        except (av.FFmpegError, LookupError, StopIteration):
            why = phrase("its still is no picture. Check it in Home Assistant")
            raise StreamError(self._core.entity, why) from None


class _Piece(NamedTuple):
    name: str
    starts_a_segment: bool
    has_a_key_frame: bool
    follows_a_restart: bool


class _Playlist:
    """An HLS stream, piece by piece.

    FFmpeg's own reader waits for whole segments, which are six seconds long. Their parts come every second.
    """

    def __init__(self, core: Core) -> None:
        self._core, self._path = core, core.playlist_path()
        listing = self._listing()
        self._listed_at_first = _pieces_of(listing)
        if not (listing.segment_map and self._listed_at_first):
            raise StreamError(core.entity, phrase("Home Assistant cannot start its stream"))
        self._header_name: str = listing.segment_map[0].uri
        self.header = self.fetch(self._header_name)

    def fetch(self, name: str) -> bytes:
        return self._core.get(urljoin(self._path, name)).content or b""

    def follow(self) -> Iterator[_Piece]:
        """From the next key frame, until the camera restarts or stalls, or we fall behind."""
        for count, piece in enumerate(dropwhile(lambda each: not each.has_a_key_frame, self._new_pieces())):
            # After a restart, the old header is served for a few more segments. The new one may add sound.
            changed = piece.starts_a_segment and self.fetch(self._header_name) != self.header
            if count and (piece.follows_a_restart or changed):
                return
            yield piece

    def _new_pieces(self) -> Iterator[_Piece]:
        """What was listed at first may be of any age: a dead camera's last seconds stay there."""
        last, news_at = self._listed_at_first[-1].name, time.monotonic()
        while time.monotonic() - news_at < TIMEOUT_S:
            time.sleep(LOOK_FOR_PIECES_EVERY_S)
            pieces = _pieces_of(self._listing())
            names = [piece.name for piece in pieces]
            if last not in names:
                return
            for piece in pieces[names.index(last) + 1 :]:
                last, news_at = piece.name, time.monotonic()
                yield piece

    def _listing(self) -> m3u8.M3U8:
        return m3u8.loads(self.fetch(self._path).decode())


def _pieces_of(listing: m3u8.M3U8) -> list[_Piece]:
    if not listing.part_inf:
        return [_Piece(each.uri, True, True, bool(each.discontinuity)) for each in listing.segments if each.uri]
    return [
        _Piece(part.uri, place == 0, place == 0 or bool(part.independent), place == 0 and bool(segment.discontinuity))
        for segment in listing.segments
        for place, part in enumerate(segment.parts)
    ]


class _File(io.RawIOBase):
    """It has no buffer, which a quiet camera would take seconds to fill."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._unread = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            self._unread = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size


class Streamed:
    """The stream as a row of MP4 files, with no gap between them."""

    comes_in_bursts, may_end = True, False

    def __init__(self, core: Core, *, sound: bool) -> None:
        self._core, self._sound, self._playlist = core, sound, _Playlist(core)
        self._pieces = self._playlist.follow()
        self._next = next(self._pieces, None)
        if self._next is None:
            raise StreamError(core.entity, phrase("the stream ended"))
        self._stream = self._open(origin=None)
        self.has_sound = self._stream.has_sound

    def close(self) -> None:
        self._stream.close()
        self._core.close()

    def __iter__(self) -> Iterator[Picture | Sound]:
        yield from self._stream
        while self._next:
            self._stream.close()
            self._stream = self._open(self._stream.origin)
            yield from self._stream

    def _open(self, origin: float | None) -> Stream:
        stream = streams.open_piped(_File(self._one_file()), self._core.entity, sound=self._sound)
        stream.origin = origin
        return stream

    def _one_file(self) -> Iterator[bytes]:
        yield self._playlist.header
        ends = time.monotonic() + ONE_FILE_LASTS_S
        while self._next:
            yield self._playlist.fetch(self._next.name)
            self._next = next(self._pieces, None)
            if self._next and self._next.starts_a_segment and time.monotonic() > ends:
                return
