"""Keeping up with a live stream: a thread decodes it, and only the newest picture that is due is looked at."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing

from insension_hub.messages.phrases import Phrase, phrase, phrase_of
from insension_hub.perception.decoding import HOP, RATE, Sound
from insension_hub.perception.freezing import FROZEN_AFTER_S, FreezeWatch
from insension_hub.perception.pictures import Picture
from insension_hub.perception.streams import Feed, StreamError
from insension_hub.retry import Backoff

LONGEST_DELAY_S = 8.0
JITTER_REMEMBERED_S = 15.0
REOPEN_AFTER_S = 0.5
DOZE_S, EARLY_S, DRIFT_S = HOP / RATE, 0.01, 0.002
AT_REST_EVERY_S = 0.45
"""How often a picture is looked at while nothing stirs."""
SKIPS_REMEMBERED = 100
_PICTURES_KEPT, _SOUNDS_KEPT = 100, 80

log = logging.getLogger(__name__)


class _Playout:
    """When to look at what arrives in bursts: as soon as can be kept up without a break."""

    def __init__(self) -> None:
        self._lags: deque[tuple[float, float]] = deque()

    def due(self, t: float, now: float) -> float:
        while self._lags and self._lags[-1][1] <= now - t:
            self._lags.pop()
        self._lags.append((now, now - t))
        while now - self._lags[0][0] > JITTER_REMEMBERED_S or t + self._lags[0][1] > now + LONGEST_DELAY_S:
            self._lags.popleft()
        return t + self._lags[0][1]


class _Doze:
    """Waking up is dear. So a scene at rest is read four times a second, just as its sound is due."""

    def __init__(self) -> None:
        self._least_lag = math.inf

    def seconds_after(self, t: float, now: float) -> float:
        """It wakes a little early, and so goes on learning how soon things arrive."""
        self._least_lag = min(self._least_lag + DRIFT_S, now - t)
        return max(0.0, t + self._least_lag + DOZE_S - EARLY_S - now)


class Live:
    """Opens its feed for as long as `allowed` is set, and again for ever if it fails.

    A recording is played once, in real time.
    """

    def __init__(self, name: str, opener: Callable[[], Feed], *, is_recording: bool = False) -> None:
        self.allowed = threading.Event()
        self.problem: Phrase | None = None
        """Why nothing comes."""
        self.frozen = False
        self.has_sound: bool | None = None
        """None until it has been opened."""
        self.finished = False
        self.is_at_rest = False
        """Whoever looks at the pictures says so."""
        self.skipped = 0.0
        """The recent share of pictures that nobody had time to look at."""
        self._name, self._opener, self._is_recording = name, opener, is_recording
        self._pictures: deque[Picture] = deque(maxlen=_PICTURES_KEPT)
        self._sounds: deque[Sound] = deque(maxlen=_SOUNDS_KEPT)
        self._lock, self._news = threading.Lock(), threading.Event()
        self._backoff, self._freeze = Backoff(0.5, 5), FreezeWatch()
        self._began = time.monotonic()
        threading.Thread(target=self._run, name="stream", daemon=True).start()

    def next_due(self, patience: float) -> list[Picture | Sound]:
        """What has fallen due since the last call, timed from when this object was made."""
        with self._lock:
            waiting = [queue[0].t - self._now() for queue in (self._sounds, self._pictures) if queue]
        self._news.wait(max(0.0, min([patience, *waiting])))
        self._news.clear()
        sounds, pictures, now = [], [], self._now()
        with self._lock:
            while self._sounds and self._sounds[0].t <= now:
                sounds.append(self._sounds.popleft())
            while self._pictures and self._pictures[0].t <= now:
                pictures.append(self._pictures.popleft())
        return [*sounds, *pictures[-1:]] if self.allowed.is_set() else []

    def _now(self) -> float:
        return time.monotonic() - self._began

    def _run(self) -> None:
        while not self.finished:
            self.allowed.wait()
            try:
                self._read()
            except Exception as error:  # noqa: BLE001 - whatever a decoder raises, the stream must come back
                if not isinstance(error, StreamError):
                    error = StreamError(self._name, phrase("it cannot be read ({kind})", kind=type(error).__name__))
                if self.problem is None:
                    log.warning("%s. Trying again until it works", error)
                self.problem = phrase_of(error)
                time.sleep(self._backoff.failed())
        self._news.set()

    def _read(self) -> None:
        with closing(self._opener()) as feed:
            self.has_sound, opened, playout = feed.has_sound, self._now(), _Playout()
            doze, pacer, looked_at = _Doze(), Sound if feed.has_sound else Picture, -math.inf
            for given in feed:
                # A frozen camera is opened again now and then, which wakes some.
                if not self.allowed.is_set() or (self.frozen and self._now() - opened > FROZEN_AFTER_S):
                    return
                if self._is_recording:
                    time.sleep(max(0, opened + given.t - self._now()))
                in_bursts = feed.comes_in_bursts and not self._is_recording
                t, due = given.t, playout.due(given.t, self._now()) if in_bursts else self._now()
                if isinstance(given, Picture):
                    given.t = due
                    self._watch_for_a_freeze(given)
                    if self.is_at_rest and 0 <= t - looked_at < AT_REST_EVERY_S:
                        continue
                    looked_at = t
                self._hand_over(given, due)
                if self.is_at_rest and isinstance(given, pacer) and not (in_bursts or self._is_recording):
                    time.sleep(doze.seconds_after(t, self._now()))
        if self._is_recording:
            self.finished = True
        elif feed.may_end:
            time.sleep(REOPEN_AFTER_S)
        else:
            raise StreamError(self._name, phrase("the stream ended"))

    def _hand_over(self, given: Picture | Sound, due: float) -> None:
        with self._lock:
            if isinstance(given, Sound):
                self._sounds.append(Sound(due, given.samples))
            elif not self.frozen:
                # Of those that are due, only the newest will be looked at.
                if due <= self._now():
                    self.skipped += (bool(self._pictures) - self.skipped) / SKIPS_REMEMBERED
                    self._pictures.clear()
                self._pictures.append(given)
        if self.problem:
            log.info("%s is back", self._name)
        self.problem = None
        self._backoff.succeeded()
        self._news.set()

    def _watch_for_a_freeze(self, picture: Picture) -> None:
        if not self._is_recording:
            self._freeze.watch(picture)
        if self.frozen != (frozen := self._freeze.frozen_for(picture.t) > 0):
            self.frozen = frozen
            log.warning("%s: %s", self._name, "the picture is frozen" if frozen else "the picture moves again")
