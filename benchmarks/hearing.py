"""From real sounds in simulated rooms to an alert: python -m benchmarks.hearing SOUNDS [HOURS]

SOUNDS holds a folder of clips for each kind: crying, baby-crying, moaning, screaming, speech, panting and any others.
"""

import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks import bedroom
from insension_hub.messages.recording import Line
from insension_hub.perception.decoding import RATE
from insension_hub.perception.voice import Ear
from insension_hub.rules.resident import Rules
from insension_hub.simulation.replay import Replay

CALLS = ("crying", "baby-crying", "moaning", "screaming")
LEAD_S = 16
RULES = {
    "name": "Mila",
    "passport": [
        {"when": "cry", "means": "displeasure"},
        {"when": "groan", "means": "displeasure"},
        {"when": "scream", "means": "displeasure", "urgent": True},
    ],
    "carers": [{"name": "Sam", "notify": "mobile_app_sam"}],
}


def alerts(messages):
    """The time and kind of each alert that is raised or made worse."""
    out = []
    hub = Replay({"mila": Rules.model_validate(RULES)}, datetime(2027, 1, 4, 21, tzinfo=UTC), out.append, print)
    for number, message in enumerate(messages, 1):
        hub.play(Line(number / 4, "insension/mila/signals", message))
    said = [(line.t, line.payload) for line in out if line.topic.endswith("/alert")]
    return [(t, alert["kind"]) for t, alert in said if alert["status"] != "resolved"]


def beside(hers, background, room, random, below_db=10):
    hers = np.concatenate([bedroom.silence(LEAD_S), hers, bedroom.silence(2)])
    other = np.resize(np.roll(background, random.integers(len(background))), len(hers)) * 10 ** (-below_db / 20)
    return bedroom.messages(room(hers + other, random))


def backgrounds(clips, random, seconds=60):
    return {
        "talk": bedroom.bout(clips["speech"], seconds, random, (0.1, 0.8)),
        "music": bedroom.music(seconds, random),
        "white noise": bedroom.shaped_noise(seconds, random, 0),
        "feeding pump": bedroom.pump(seconds, random),
        "oxygen concentrator": bedroom.concentrator(seconds, random),
    }


def through_other_sounds(clips, random):
    calls = [clips[kind][place] for kind in CALLS for place in random.permutation(len(clips[kind]))[:4]]
    for name, background in backgrounds(clips, random).items():
        for below_db in (10, 3):
            heard = [
                bool(alerts(beside(bedroom.bout([call], 40, random), background, room, random, below_db)))
                for call, room in zip(calls, list(bedroom.ROOMS.values()) * len(calls), strict=False)
            ]
            print(f"40 s of calling, with {name} {below_db} dB below: {sum(heard)} of {len(heard)} call", flush=True)


def short_screams(clips, random):
    talk = bedroom.bout(clips["speech"], 60, random, (0.1, 0.8))
    for name, room in bedroom.ROOMS.items():
        found = [alerts(beside(scream[: int(1.5 * RATE)], talk, room, random)) for scream in clips["screaming"] * 2]
        quick = sum(any(kind == "urgent" and t <= LEAD_S + 2 for t, kind in each) for each in found)
        print(f"One scream over talk, {name}: {quick} of {len(found)} call within 2 s", flush=True)


def gasping(clips, random):
    for name, room in bedroom.ROOMS.items():
        ear, found = Ear(), {True: [], False: []}
        for kind, each in clips.items():
            for clip in each[:8]:
                sent = bedroom.messages(room(np.concatenate([bedroom.silence(6), clip]), random), ear)
                found[kind == "panting"].append(any(one["signals"].get("gasping", 0) >= 0.5 for one in sent[24:]))
        panting, others = (f"{sum(each)} of {len(each)}" for each in found.values())
        print(f"`gasping`, {name}: in {panting} clips of panting, and {others} others", flush=True)


def long_nights(clips, random, hours):
    for name in ("talk", "oxygen concentrator", "music", "feeding pump"):
        ear, called, spent = Ear(), 0, 0.0
        parts = round(6 * hours) if name in ("talk", "oxygen concentrator") else 2
        for _, room in zip(range(parts), list(bedroom.ROOMS.values()) * parts, strict=False):
            sound = bedroom.bout(clips["speech"], 600, random, (0.1, 2)) if name == "talk" else None
            samples = room(np.tile(backgrounds(clips, random)[name], 10) if sound is None else sound, random)
            began = time.process_time()
            sent = bedroom.messages(samples, ear)
            spent += time.process_time() - began
            called += bool(alerts(sent))
        print(f"{parts / 6:.1f} h of {name}: {called} of {parts} parts call, {spent / parts / 6:.2f}% of a core")


if __name__ == "__main__":
    folders = sorted(each for each in Path(sys.argv[1]).iterdir() if each.is_dir())
    sounds = {folder.name: [bedroom.clip(path) for path in sorted(folder.glob("*.opus"))] for folder in folders}
    for part in (short_screams, through_other_sounds, gasping):
        part(sounds, np.random.default_rng(0))
    long_nights(sounds, np.random.default_rng(0), float(sys.argv[2]) if sys.argv[2:] else 8)
