"""The demo's made-up past in a data folder, with cases and recent minutes, so that every view has something to show."""

import random
import time
from contextlib import closing

from insension_hub.demo import past
from insension_hub.messages.effects import Case, Minute
from insension_hub.messages.journal import ResponseStarted
from insension_hub.storage.history import History
from insension_hub.storage.store import Batch, Store


def fill(folder, resident, days, minute_days=2, response="dim_the_light"):
    chance, now, records = random.Random(resident), time.time(), []
    folder.mkdir(parents=True, exist_ok=True)
    with closing(Store(folder)) as store, closing(History(folder)) as history:
        history.db.execute("PRAGMA synchronous = OFF")
        for at, record in past.records(resident, days, now, response):
            records.append((resident, at, record))
            if isinstance(record, ResponseStarted):
                context = {"light": chance.uniform(0, 900), "time of day": "evening"}
                records.append(
                    (resident, at, Case(record.command, at, f"{response}#1", context, chance.random() < 0.5))
                )
            elif isinstance(record, Minute) and at >= now - minute_days * 86_400:
                history.add_minute(resident, record)
        store.commit(Batch(records=records))
