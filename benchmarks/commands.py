"""Each command with its start-up, on a usual input and on one ten times larger, and the core's own steps."""

import json
import random
import subprocess
import time
from statistics import median

import numpy as np

from benchmarks import clips, crowd
from insension_hub.cases.reasoner import Option, Reasoner
from insension_hub.messages.effects import Case
from insension_hub.perception import model_files
from tests.rig.servers import HUB


def timed(folder, *arguments, repeats=1):
    times = []
    for _ in range(repeats):
        began = time.monotonic()
        subprocess.run([*HUB, *map(str, arguments)], cwd=folder, check=True, capture_output=True)
        times.append(time.monotonic() - began)
    return f"{median(times):.2f} s"


def inputs(folder, size):
    chance, noise = random.Random(0), np.random.default_rng(0)
    (folder / "rules").mkdir(parents=True)
    for number in range(8 * size):
        (folder / f"rules/r{number}.yaml").write_text(crowd.RULES % number)
    (folder / "one").mkdir()
    (folder / "one/r0.yaml").write_text(crowd.RULES % 0)
    bodies = [crowd.payload(chance).decode() for _ in range(97)]
    with (folder / "recording.jsonl").open("w") as file:
        file.writelines(
            f'{{"t":{n / 10},"topic":"insension/r0/signals","payload":{bodies[n % 97]}}}\n'
            for n in range(86_400 * size)
        )
    with (folder / "table.csv").open("w") as file:
        print("person,session,episode,label,t", *crowd.SIGNS, sep=",", file=file)
        for number in range(60 * size):
            state = list(crowd.STATES)[number % 3]
            for t, row in enumerate(crowd.clip(noise, crowd.STATES[state], 0, 3).tracks[0].values.round(3)):
                print("r0", number // 6, number, state, t / 10, *row, sep=",", file=file)
    picture = noise.integers(0, 255, (12, 16, 3), np.uint8).repeat(40, 0).repeat(40, 1)
    clips.save(folder / "clip.mp4", (np.roll(picture, n, 1) for n in range(60 * size)))


async def commands(folder):
    print(f"--help: {timed(folder, '--help', repeats=7)}")
    for size in (1, 10):
        here = folder / str(size)
        inputs(here, size)
        results = {
            f"check, {8 * size} residents": timed(here, "check", repeats=7),
            f"replay, {2.4 * size:g} h of 60 signals at 10 Hz": timed(
                here, "replay", "--rules", "one", "recording.jsonl"
            ),
            f"teach, {60 * size} episodes": timed(here, "teach", "r0", "table.csv"),
            "classify": timed(here, "classify", "--train", "table.csv", "table.csv"),
            "evaluate": timed(here, "evaluate", "r0"),
            "report, a month": timed(here, "report", "r0", "--from", "2027-01-01", "--to", "2027-01-31"),
            "export": timed(here, "export", "r0", "r0.zip"),
            "erase": timed(here, "erase", "r0", "--yes"),
            "import": timed(here, "import", "r0.zip"),
            "diagnostics": timed(here, "diagnostics"),
            "backup": timed(here, "backup"),
        }
        if (model_files.folder() / model_files.PRUNED_POSE).exists():
            results[f"watch, {6 * size} s with nobody in view"] = timed(here, "watch", "clip.mp4")
        print(json.dumps(results, indent=2).replace('"', "").strip("{}\n"))
    print(f"demo --fast: {timed(folder, 'demo', '--fast')}")


async def decision(_):
    chance, keys = random.Random(0), [f"response {n}" for n in range(6)]

    def room():
        return {f"reading {n}": chance.random() for n in range(40)} | {
            "time of day": chance.choice(["night", "morning"])
        }

    for count in (1000, 10_000):
        reasoner = Reasoner(Case(str(n), n, chance.choice(keys), room(), chance.random() < 0.5) for n in range(count))
        reasoner.consider([Option(key, None, 20) for key in keys])
        deciding, retaining = [], []
        for number in range(50):
            context, began = room(), time.perf_counter()
            best = reasoner.rank(keys, context, count)[0]
            deciding.append(1000 * (time.perf_counter() - began))
            reasoner.retain(Case(f"new {number}", count + number, best.key, context, True))
            retaining.append(1000 * (time.perf_counter() - began) - deciding[-1])
        print(
            f"{count} cases: a decision {median(deciding):.2f} ms (worst {max(deciding):.2f}),",
            f"retaining one {median(retaining):.0f} ms",
        )
