"""Does the hub learn what helps? Simulated residents with hidden causes, played through `insension-hub replay`.

python -m benchmarks.closed_loop [--seeds 40] [--first-seed 1000] [--prompt-carers] [--tangled]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, stdev

import numpy as np

CAUSES = {
    # response: its sensor, the usual range, the troubling range, and what carers would write
    "warm_up": ("warmth", (19.5, 23), (15, 19), {"below": 19.5}),
    "dim_light": ("light", (50, 500), (550, 1200), {"above": 500}),
    "fresh_air": ("co2", (400, 1000), (1100, 2000), {"above": 1000}),
    "close_door": ("noise", (30, 55), (58, 80), {"above": 55}),
}
IRRELEVANT = {"humidity": (30, 70), "pressure": (980, 1040), "outside": (-5, 25), "battery": (20, 100)}
EPISODES, JUDGED_FROM, AFTER_CHANGE = 60, 20, 60
GAP_S = 5 * 3600
RESOLVED_AFTER_S = 10


@dataclass
class Episode:
    readings: dict
    needs: str | None
    """The response that relieves it, if any."""
    ends_by_itself: bool


class Resident:
    """One belief is wrong and one is missing. After 60 episodes, two responses swap what they relieve."""

    def __init__(self, seed, decoys, tangled):
        """Tangled, a cause is a troubling reading together with damp air. In dry air, the next response helps."""
        self.random, self.decoys, self.tangled = random.Random(seed), decoys, tangled
        self.responses = self.random.sample(list(CAUSES), len(CAUSES))
        wrong, _, *right = self.random.sample(self.responses, len(CAUSES))
        self.beliefs = {name: {CAUSES[name][0]: CAUSES[name][3]} for name in right}
        self.beliefs[wrong] = self.random.choice([{"humidity": {"above": 60}}, self.beliefs[right[0]]])
        self.swapped = self.random.sample(self.responses, 2)

    def rules(self, autonomy):
        sensors = [*(cause[0] for cause in CAUSES.values()), *IRRELEVANT]
        device = {"kind": "other", "payload": "on", "undo_payload": "off"}
        return {
            "name": "Mila",
            "autonomy": autonomy,
            "passport": [{"when": "cry", "means": "displeasure"}],
            "room": {name: {"topic": "room", "field": name} for name in sensors},
            "responses": {
                n: {**device, "topic": f"device/{n}", "likely_when": self.beliefs.get(n)} for n in self.responses
            },
        }

    def episode(self, number):
        readings = {sensor: self.random.uniform(*usual) for sensor, usual, *_ in CAUSES.values()}
        readings |= {sensor: self.random.uniform(*usual) for sensor, usual in IRRELEVANT.items()}
        cause, luck = self.random.choice(self.responses), self.random.random()
        if luck >= 0.4 or self.decoys:
            readings[CAUSES[cause][0]] = self.random.uniform(*CAUSES[cause][2])
        if self.tangled and readings["humidity"] < 50:
            cause = self.responses[self.responses.index(cause) - 1]
        if number >= EPISODES and cause in self.swapped:
            cause = self.swapped[1 - self.swapped.index(cause)]
        return Episode(readings, cause if luck >= 0.4 else None, luck < 0.2)

    def fixed_rule(self, readings):
        def holds(name):
            [(sensor, test)] = self.beliefs[name].items()
            return test.get("above", -1e9) < readings[sensor] < test.get("below", 1e9)

        return next((name for name in self.responses if name in self.beliefs and holds(name)), self.responses[0])


class LinUcb:
    """A contextual bandit, with a ridge regression for each response on the readings, scaled by their true ranges."""

    def __init__(self, curiosity):
        spans = {sensor: (*usual, *troubling) for sensor, usual, troubling, _ in CAUSES.values()} | IRRELEVANT
        self.spans, self.curiosity = {sensor: (min(each), max(each)) for sensor, each in spans.items()}, curiosity
        self.arms = {name: (np.eye(len(spans) + 1), np.zeros(len(spans) + 1)) for name in CAUSES}

    def play(self, episode):
        x = np.array([1, *(np.interp(episode.readings[sensor], span, (-1, 1)) for sensor, span in self.spans.items())])

        def promise(name):
            seen, rewarded = self.arms[name]
            return (solved := np.linalg.solve(seen, x)) @ rewarded + self.curiosity * np.sqrt(solved @ x)

        seen, rewarded = self.arms[pulled := max(self.arms, key=promise)]
        seen += np.outer(x, x)
        rewarded += x * (episode.ends_by_itself or pulled == episode.needs)
        return pulled


class Replayed:
    """The real command, fed a line at a time."""

    def __init__(self, folder):
        command = [sys.executable, "-m", "insension_hub", "replay", "--rules", folder, "-"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def send(self, t, topic, payload):
        self.process.stdin.write(json.dumps({"t": t, "topic": topic, "payload": payload}) + "\n")

    def show(self, start, end, cry):
        for t in range(start, end, 2):
            self.send(t, "insension/mila/signals", {"source": "camera", "signals": {"cry": cry}})
        print(json.dumps({"t": end}), file=self.process.stdin, flush=True)
        lines = iter(lambda: json.loads(self.process.stdout.readline()), {"t": end})
        return [line["payload"] for line in lines if isinstance(line["payload"], dict)]

    def answer(self, t, alert, answer):
        self.send(t, "insension/mila/feedback", {"alert": alert, "answer": answer, "by": "Sam"})


def play(seed, decoys, prompt_carers, tangled):
    """Prompt carers approve each suggestion at once, and tap Resolved soon after she has stopped crying."""
    resident, right = Resident(seed, decoys, tangled), defaultdict(dict)
    bandits = {f"LinUCB {curiosity}": LinUcb(curiosity) for curiosity in (0.25, 0.5, 1)}
    unrelieved = alerted = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mila.yaml").write_text(json.dumps(resident.rules("suggest" if prompt_carers else "act")))
        hub = Replayed(folder)
        for number in range(EPISODES + AFTER_CHANGE):
            episode, t = resident.episode(number), number * GAP_S
            hub.send(t, "room", episode.readings)
            heard = hub.show(t, t + 8, 1)
            if prompt_carers:
                alert = next(said["id"] for said in heard if said.get("offer"))
                hub.answer(t + 8, alert, "approve")
            heard += hub.show(t + 8, t + 10, 1)
            tried = next(said["response"] for said in heard if said.get("status") == "started")
            relieved = episode.ends_by_itself or tried == episode.needs
            until = t + (2 * resident.random.randint(8, 28) if relieved else 120)
            heard = hub.show(t + 10, until, 1)
            hub.show(until, until + RESOLVED_AFTER_S, 0)
            if prompt_carers:
                hub.answer(until + RESOLVED_AFTER_S, alert, "resolved")
            hub.show(until + RESOLVED_AFTER_S, until + 40, 0)
            unrelieved += not relieved
            alerted += not relieved and any(said.get("kind") == "displeasure" and "to" in said for said in heard)
            chosen = {"hub": tried, "beliefs": resident.fixed_rule(episode.readings)}
            chosen |= {name: bandit.play(episode) for name, bandit in bandits.items()}
            for name, choice in chosen.items() if episode.needs else ():
                right[name][number] = choice == episode.needs
        hub.process.communicate()
    return right, unrelieved, alerted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--prompt-carers", action="store_true", help="carers approve and resolve every alert promptly")
    parser.add_argument("--tangled", action="store_true", help="what helps depends on two readings together")
    options = parser.parse_args()
    spans = {"21-60": (JUDGED_FROM, EPISODES), "1-20 after the change": (60, 80), "41-60 after it": (100, 120)}
    for decoys in (False, True):
        with ThreadPoolExecutor(2) as pool:
            seeds = range(options.first_seed, options.first_seed + options.seeds)
            runs = list(
                pool.map(
                    partial(play, decoys=decoys, prompt_carers=options.prompt_carers, tangled=options.tangled), seeds
                )
            )
        print(
            "Episodes that nothing helps, or that pass, show", "a troubling reading too" if decoys else "usual readings"
        )
        for name in runs[0][0]:
            cells = []
            for title, (first, last) in spans.items():
                shares = [100 * mean(ok for n, ok in run[0][name].items() if first <= n < last) for run in runs]
                cells.append(f"{title}: {mean(shares):.1f}% ± {stdev(shares) / len(shares) ** 0.5:.1f}")
            print(f"  {name:12}", " | ".join(cells))
        print(f"  unrelieved episodes that alerted: {sum(run[2] for run in runs)} of {sum(run[1] for run in runs)}")


if __name__ == "__main__":
    main()
