"""Taught residents with 60 signals each, and a publisher that is fast enough to load the hub."""

import json
import random
import socket
import struct
import time
from contextlib import closing

import numpy as np

from insension_hub.care.evidence import URGENT_FOR_S
from insension_hub.messages.teaching import Label
from insension_hub.recognition.learning import Taught
from insension_hub.signals.clips import Clip, Track
from insension_hub.storage.history import History
from insension_hub.storage.store import Store

SIGNS = ("scream", "cry", "smile", *(f"sign_{number}" for number in range(57)))
RULES = """
name: Resident %d
passport:
  - {when: scream, means: displeasure, urgent: true}
  - {when: cry, means: displeasure}
  - {when: smile, means: pleasure}
timing: {calm_for: 0.2s}
"""
SCREAM_S = 0.5
STATES = {"neutral": (), "pleasure": (3, 4), "displeasure": (5, 6)}


def clip(noise, shown, start, seconds):
    values = noise.uniform(0, 0.3, (10 * seconds, len(SIGNS))).astype(np.float32)
    values[:, list(shown)] += 0.6
    return Clip(start, start + seconds, (Track("camera", SIGNS, start + np.arange(len(values)) / 10, values),))


def teach(folder, resident, labels, minutes=20):
    noise, now = np.random.default_rng(0), time.time()
    folder.mkdir(parents=True, exist_ok=True)
    with closing(Store(folder)) as store, closing(History(folder)) as history:
        for minute in range(minutes):
            history.add(resident, clip(noise, (), now - 60 * (minute + 2), 60))
        taught = []
        for number in range(labels):
            state, start = list(STATES)[number % 3], now - 86_400 - 600 * number
            taught.append(
                Taught(Label(str(number), start, start + 5, {state: 1.0}), clip(noise, STATES[state], start, 5))
            )
        store.labels.keep(resident, taught)


def payload(chance, **shown):
    signals = {name: round(chance.uniform(0, 0.3), 3) for name in SIGNS} | shown
    return json.dumps({"source": "camera", "signals": signals}).encode()


def packet(topic, body):
    """An MQTT PUBLISH of under 16 KB, made ahead so that sending costs the other core next to nothing."""
    rest = struct.pack(">H", len(topic)) + topic.encode() + body
    return bytes([0x30, len(rest) & 127 | 128, len(rest) >> 7]) + rest


def flood(port, residents, rate, seconds, screams=()):
    """Send `rate` messages a second, in slices of 2 ms.

    `screams` lists the seconds at which the next resident starts to scream. Each is returned with the moment at which
    it had lasted long enough to be urgent.
    """
    chance, screams = random.Random(0), list(screams)
    bodies = [payload(chance) for _ in range(97)]
    packets = [packet(f"insension/r{n % residents}/signals", bodies[n % 97]) for n in range(97 * residents)]
    screaming = [packet(f"insension/r{n}/signals", payload(chance, scream=1)) for n in range(residents)]
    screamed, calm_at = [], [0.0] * residents
    with socket.create_connection(("127.0.0.1", port)) as link:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.sendall(b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00")
        link.recv(4)
        began, sent = time.monotonic(), 0
        while (elapsed := time.monotonic() - began) < seconds:
            due = int(elapsed * rate)
            link.sendall(
                b"".join(
                    packets[n % len(packets)] if elapsed >= calm_at[n % residents] else screaming[n % residents]
                    for n in range(sent, due)
                )
            )
            sent = due
            if screams and screams[0] <= elapsed:
                del screams[0]
                number = len(screamed) % residents
                calm_at[number] = elapsed + SCREAM_S
                screamed.append((f"r{number}", time.monotonic() + URGENT_FOR_S))
                link.sendall(screaming[number])
            time.sleep(0.002)
    return sent, screamed
