"""Ninety simulated days through the core and real database files: python -m benchmarks.long_run

To keep it short she is watched for two hours a day, at one frame every two seconds.
"""

import random
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import psutil

from insension_hub.messages.effects import Case, Minute
from insension_hub.messages.journal import Entry
from insension_hub.messages.recording import Line
from insension_hub.rules.resident import Rules
from insension_hub.simulation.replay import Replay
from insension_hub.storage import snapshots
from insension_hub.storage.history import History
from insension_hub.storage.store import Batch, Store

RULES = {
    "name": "Mila",
    "autonomy": "act",
    "passport": [{"when": "cry", "means": "displeasure"}],
    "room": {"light": {"topic": "lux"}},
    "situations": {"out": {"when": {"time": "14:00-12:00"}, "watch": False}},
    "responses": {name: {"action": "light.turn_on", "entity": f"light.{name}"} for name in ("one", "other")},
}


class Stored(Replay):
    def __init__(self, folder):
        self.store, self.batch, self.kept = Store(folder), Batch(), History(folder)
        super().__init__({"mila": Rules.model_validate(RULES)}, datetime(2027, 1, 1, tzinfo=UTC), lambda _: None, print)
        self.history, self.labels = self.kept, self.store.labels

    def deliver(self, resident, effects, now):
        for effect in effects:
            if isinstance(effect, Entry | Case | Minute):
                self.batch.records.append((resident, now, effect))
            if isinstance(effect, Minute):
                self.kept.add_minute(resident, effect)
        super().deliver(resident, effects, now)


def main():
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        hub = Stored(Path(folder))
        for day in range(90):
            for second in range(0, 7200, 2):
                t, signals = day * 86_400 + 12 * 3600 + second, {f"sign_{n}": chance.random() / 3 for n in range(20)}
                payload = {"source": "camera", "signals": signals | {"cry": float(second % 1500 < 90 * (day % 2) + 20)}}
                hub.play(Line(t, "insension/mila/signals", payload))
                if second % 600 == 0:
                    hub.play(Line(t, "lux", chance.uniform(0, 900)))
                    hub.play(Line(t, "insension/mila/context", {"source": "camera", "objects": [f"thing {t}"]}))
                if second == 1000:
                    hub.play(Line(t, "insension/mila/feedback", {"label": "neutral"}))
            snapshot = hub.batch.snapshots["mila"] = snapshots.dump(hub.household.capture(["mila"], hub.now)["mila"])
            hub.store.commit(hub.batch)
            hub.batch = Batch()
            for database in (hub.store, hub.kept):
                database.prune(hub.now)
                database.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if day % 15 == 14:
                sizes = ", ".join(
                    f"{file.name} {file.stat().st_size / 2**20:.1f} MB" for file in sorted(Path(folder).glob("*.db"))
                )
                memory = psutil.Process().memory_info().rss / 2**20
                print(
                    f"day {day + 1}: memory {memory:.0f} MB, snapshot {len(snapshot) / 1024:.0f} KB, {sizes}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
