"""Bouts of every kind of sound through the hub, untaught and taught: python -m benchmarks.night SOUNDS [SEEDS]

SOUNDS is as for benchmarks.hearing. A clip's name starts with who made it, and then two underscores.
"""

import sys
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import bedroom
from benchmarks.hearing import CALLS, LEAD_S, RULES
from insension_hub.evaluation.scores import balanced
from insension_hub.evaluation.splits import Sample, Split, judges
from insension_hub.messages import wire
from insension_hub.messages.recording import Line
from insension_hub.perception.decoding import RATE
from insension_hub.recognition.models import LEARNERS
from insension_hub.rules.resident import Rules
from insension_hub.signals.buffer import FrameBuffer
from insension_hub.simulation.replay import Replay

GO_ON = (*CALLS, "coughing", "laughing", "speech", "household")
"""These fill 40 s. A yawn or a sneeze comes once or twice."""
UNNAMED = ("baby-crying", "household", "speech")
TEACHERS, MOST_TESTED, LULL_S = 5, 20, 900


def bouts(folder, room, random):
    """For each, whether it is for teaching, its kind, its messages, and how long its first sound lasts."""
    talk = bedroom.bout([bedroom.clip(path) for path in sorted(folder.glob("speech/*.opus"))], 120, random, (0.1, 0.8))
    for kind in sorted(each.name for each in folder.iterdir() if each.is_dir()):
        by_maker = defaultdict(list)
        for path in random.permutation(sorted((folder / kind).glob("*.opus"))):
            by_maker[path.name.partition("__")[0]].append(path)
        makers = list(by_maker.values())
        teaching = [paths[0] for paths in makers[: min(TEACHERS, len(makers) // 2)]]
        tested = [path for paths in makers[len(teaching) :] for path in paths][:MOST_TESTED]
        for path in (*teaching, *tested):
            clip = bedroom.clip(path)[: 8 * RATE]
            sound = bedroom.bout([clip], 40 if kind in GO_ON else 2 * len(clip) / RATE + 3, random)
            if room == "bedroom" and random.random() < 0.5:
                sound = sound + 0.3 * np.resize(np.roll(talk, random.integers(len(talk))), len(sound))
            heard = bedroom.ROOMS[room](np.concatenate([bedroom.silence(LEAD_S), sound, bedroom.silence(3)]), random)
            yield path in teaching, kind, bedroom.messages(heard)[4 * LEAD_S - 8 :], len(clip) / RATE


def calls(played):
    """The kinds of alert that each tested bout raised, by its kind."""
    out, raised, t = [], defaultdict(list), 0.0
    hub = Replay({"mila": Rules.model_validate(RULES)}, datetime(2027, 1, 4, tzinfo=UTC), out.append, lambda _: None)

    def send(subtopic, payload, after=0.0):
        nonlocal t
        hub.play(Line(t := t + after, f"insension/mila/{subtopic}", payload))

    for teaches, kind, messages, _ in played:
        out.clear()
        for message in messages:
            send("signals", message, 0.25)
        if teaches:
            send("feedback", {"label": "displeasure" if kind in CALLS else "neutral", "from": 2 - len(messages) / 4})
        for number in range(LULL_S // 2):
            send("signals", messages[number % 6], 2)
        said = [line.payload for line in out if line.topic.endswith("/alert")]
        for alert in {each["id"] for each in said}:
            send("feedback", {"alert": alert, "answer": "resolved"})
        raised[kind] += [] if teaches else [{each["kind"] for each in said}]
    return raised


def scores(raised):
    others = [kinds for kind, each in raised.items() if kind not in CALLS for kinds in each]
    heard = {kind: mean(map(bool, raised[kind])) for kind in CALLS}
    needless = {"needless": mean(map(bool, others)), "urgently": mean("urgent" in kinds for kinds in others)}
    return {"heard": mean(heard.values()), **needless, "moaning heard": heard["moaning"]}


def naming(played):
    samples = {True: [], False: []}
    for teaches, kind, messages, seconds in (each for each in played if each[1] not in UNNAMED):
        frames = FrameBuffer()
        for number, message in enumerate(messages[8 : 8 + round(4 * seconds) + 3]):
            frames.add(wire.parse("signals", message, 0, print), number / 4)
        samples[teaches].append(Sample(frames.whole(seconds + 0.75), kind))
    [judge] = judges(LEARNERS["auto"], [Split(samples[True], samples[False])])
    answers = judge.answers([each.windows for each in samples[False]])
    return 100 * balanced(
        Counter((each.label, answer.label) for each, answer in zip(samples[False], answers, strict=True))
    )


if __name__ == "__main__":
    for name in bedroom.ROOMS:
        found = defaultdict(list)
        for seed in range(int(sys.argv[2]) if sys.argv[2:] else 3):
            chance = np.random.default_rng(seed)
            night = list(bouts(Path(sys.argv[1]), name, chance))
            night = sorted((night[place] for place in chance.permutation(len(night))), key=lambda each: not each[0])
            for way, part in (("untaught", [each for each in night if not each[0]]), ("taught", night)):
                for measure, share in scores(calls(part)).items():
                    found[f"{way} {measure}"].append(100 * share)
            found["naming"].append(naming(night))
        print(f"{name}:", ", ".join(f"{measure} {mean(each):.1f}" for measure, each in found.items()), flush=True)
