"""One camera or microphone at work: it waits for `capture`, and publishes what it senses."""

import json
import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion

from insension_hub.messages.effects import PREFIX
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.wire import encode
from insension_hub.perception import opening
from insension_hub.perception.decoding import Sound
from insension_hub.perception.live import Live
from insension_hub.perception.pictures import Picture
from insension_hub.perception.senses import Senses
from insension_hub.rules.job import Job

HEALTH_EVERY_S = 30.0
SAVE_EVERY_S = 600.0
MOST_SKIPPED = 0.6

log = logging.getLogger(__name__)


def publish(jobs: Sequence[Job], stop: threading.Event, beat: Callable[[], None] = lambda: None) -> None:
    """Read one source for all of these jobs. It is open while any of them may capture."""
    lead = next((job for job in jobs if job.microphone), jobs[0])
    live = Live(opening.name_of(lead), partial(opening.open_feed, lead), is_recording=opening.is_recording(lead))
    publishers: list[Publisher] = []
    switching = threading.Lock()

    def switch() -> None:
        with switching:
            live.allowed.set() if any(each.allowed for each in publishers) else live.allowed.clear()

    publishers += [Publisher(job, live, switch) for job in jobs]
    try:
        for publisher in publishers:
            publisher.connect()
        while not (stop.is_set() or live.finished):
            beat()
            for given in live.next_due(0.5):
                for publisher in publishers:
                    publisher.sense(given)
            for publisher in publishers:
                publisher.keep_house()
            live.is_at_rest = all(publisher.is_at_rest for publisher in publishers)
    finally:
        for publisher in publishers:
            publisher.close()


class Publisher:
    """Capture is off until the hub says otherwise, and again whenever the broker is out of reach."""

    def __init__(self, job: Job, live: Live, switch: Callable[[], None]) -> None:
        self.allowed, self.is_at_rest = False, job.camera is None
        self._job, self._live, self._switch, self._base = job, live, switch, f"{PREFIX}/{job.resident}"
        self._range_file = job.data_dir / "ranges" / f"{job.resident}.{job.name}.json"
        self._senses = Senses(job.camera, job.microphone, job.source.zone, _saved(self._range_file), walks=job.walks)
        self._told: dict[str, bool] = {}
        self._reported_at = self._saved_at = self._sensed_at = time.monotonic()
        self._reported: object = None
        self._client = paho.Client(CallbackAPIVersion.VERSION2)
        self._client.on_connect, self._client.on_disconnect = self._connected, self._disconnected
        self._client.on_message = self._received

    def connect(self) -> None:
        mqtt, client = self._job.mqtt, self._client
        if mqtt.username:
            client.username_pw_set(mqtt.username, mqtt.password.get_secret_value() if mqtt.password else None)
        if tls := mqtt.tls_context():
            client.tls_set_context(tls)
        client.reconnect_delay_set(1, 5)
        client.connect_async(mqtt.host or "", mqtt.port_in_use, keepalive=10)
        client.loop_start()
        for problem in filter(None, (*self._senses.problems, self._senses.deafness)):
            log.warning("%s", problem)

    def close(self) -> None:
        self._save()
        self._client.disconnect()

    def sense(self, given: Picture | Sound) -> None:
        if not self.allowed or (isinstance(given, Sound) and not self._job.microphone):
            return
        if (gap := time.monotonic() - self._sensed_at) > 3 and self._senses.tracker:
            self._senses.tracker.reset(gap)
        for subtopic, payload in self._senses.sense(given):
            self._client.publish(f"{self._base}/{subtopic}", encode(payload))
        self._sensed_at = time.monotonic()
        if isinstance(given, Picture) and self._senses.tracker:
            self.is_at_rest = self._senses.tracker.is_at_rest(given.t)

    def keep_house(self) -> None:
        problems, now = self._problems(), time.monotonic()
        if now - self._reported_at > HEALTH_EVERY_S or problems != self._reported:
            self._reported_at, self._reported = now, problems
            self._report(problems)
        if now - self._saved_at > SAVE_EVERY_S:
            self._saved_at = now
            self._save()

    def _problems(self) -> dict[str, Phrase | None]:
        """For the camera and for its sound: why it gives nothing, if it does not."""
        job, live, problems = self._job, self._live, {}
        if job.camera:
            frozen = phrase("The picture is frozen. Restart the camera") if live.frozen else None
            problems[job.camera] = live.problem or frozen
        if job.microphone:
            no_track = opening.why_no_sound(job) if live.has_sound is False else None
            problems[job.microphone] = live.problem or no_track or self._senses.deafness
        return problems

    def _report(self, problems: dict[str, Phrase | None]) -> None:
        for source, problem in problems.items():
            notes = [*self._senses.problems, *self._senses.advice()] if source == self._job.camera else []
            if source == self._job.camera and self._live.skipped > MOST_SKIPPED:
                notes.append(phrase("The box is too busy, so most pictures are skipped. Stop other programs on it"))
            said = [*filter(None, [problem]), *notes]
            health = {"source": source, "advice": list(map(str, said)), "phrases": said, "failed": bool(problem)}
            self._client.publish(f"{self._base}/health", encode(health))

    def _connected(self, client: paho.Client, _: Any, __: Any, reason: Any, ___: Any) -> None:
        if reason.is_failure:
            log.error("The broker refused the connection: %s. Check `mqtt.username` and `mqtt.password`", reason)
        # Its own switch comes first, so that the general one cannot open a camera that should stay shut.
        names = (f"capture/{self._job.name}", f"there/{self._job.name}", "playing", "capture")
        client.subscribe([(f"{self._base}/{name}", 1) for name in names])
        self._reported = None

    def _disconnected(self, *_: Any) -> None:
        self._told.clear()
        self.allowed = False
        self._switch()

    def _received(self, _: paho.Client, __: Any, message: paho.MQTTMessage) -> None:
        if message.topic == f"{self._base}/there/{self._job.name}" and self._senses.tracker:
            self._senses.tracker.said_to_be_there = {b"true": True, b"false": False}.get(bytes(message.payload))
        told = self._told
        told[message.topic.removeprefix(f"{self._base}/")] = message.payload == b"true"
        allowed = told.get("capture", False) and told.get(f"capture/{self._job.name}", not self._job.source.only_when)
        if allowed != self.allowed:
            log.info("%s: capture is %s", self._job.name, "on" if allowed else "off")
            self.allowed = allowed
            self._switch()
        if self._senses.ear:
            self._senses.ear.playing = told.get("playing", False)

    def _save(self) -> None:
        with suppress(OSError):  # Her range is learned again if it is lost.
            if self._job.camera:
                self._range_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._range_file.write_bytes(encode(self._senses.gestures.range.saved()))


def _saved(file: Path) -> dict[str, list[float]] | None:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None
