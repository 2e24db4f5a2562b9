"""Her report against an independent tally, and patterns on simulated months."""

import csv
import io
import random
import subprocess
from collections import Counter
from contextlib import closing
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from insension_hub.messages import journal
from insension_hub.messages.effects import Minute
from insension_hub.reports import happenings, patterns, period
from insension_hub.storage.store import Batch, Store
from tests.core.stage import Stage
from tests.rig.servers import HUB, Hub

DAY, HOUR = 86_400, 3600
BERLIN = ZoneInfo("Europe/Berlin")


def month(seed, rise, *, with_the_clock=False):
    """Five feeds a day, up to an hour from their usual times, and about five episodes."""
    chance, start = np.random.default_rng(seed), 1_800_057_600
    usual = start + DAY * np.arange(30)[:, None] + HOUR * np.array([7, 10, 13, 16, 19])
    feeds = np.sort((usual + chance.uniform(-HOUR, HOUR, usual.shape)).ravel())
    minutes = start + 60 * np.arange(30 * 1440)

    def within_an_hour_of(times):
        return times.searchsorted(minutes, "right") > times.searchsorted(minutes - HOUR, "right")

    rate = (1 + (rise - 1) * within_an_hour_of(feeds)) * (1 + 4 * with_the_clock * within_an_hour_of(usual.ravel()))
    seen = {hour: HOUR * (chance.random() > 0.1) for hour in range(start, start + 30 * DAY, HOUR)}
    episodes = [at for at in minutes[chance.random(len(minutes)) < rate / 300].tolist() if seen[at // HOUR * HOUR]]
    others = {kind: chance.uniform(start, start + 30 * DAY, 40).tolist() for kind in ("dose", "vomit")}
    warmth = dict(zip(seen, chance.normal(21, 1, len(seen)).tolist(), strict=True))
    asleep = {hour: seconds * chance.random() for hour, seconds in seen.items()}
    return patterns.Days(episodes, seen, UTC).patterns({"feed": feeds.tolist(), **others}, {"warmth": warmth}, asleep)


@pytest.mark.parametrize("kind", ["above", "below", "poor_night", "since"])
def test_a_threefold_rise_is_found_with_a_reading_a_poor_night_or_a_date(kind):
    found = 0
    for seed in range(10):
        chance, hours = np.random.default_rng(seed), np.arange(30 * 24)
        warmth, poor = chance.normal(21, 1, len(hours)), chance.permutation(30)[(hours + 4) // 24 % 30] < 9
        then = {"above": np.roll(warmth, 1) > 21.45, "below": np.roll(warmth, 1) < 20.55, "poor_night": poor}
        starts = (1_800_057_600 + HOUR * hours).tolist()
        episodes = np.repeat(starts, chance.poisson(0.2 + 0.4 * then.get(kind, hours >= 18 * 24))) + 600
        readings, asleep = {"warmth": dict(zip(starts, warmth, strict=True))}, HOUR * (0.9 - 0.4 * poor)
        days = patterns.Days(episodes, dict.fromkeys(starts, HOUR), UTC)
        told = days.patterns({}, readings, dict(zip(starts, asleep, strict=True)))
        found += [each.kind for each in told] == [kind]
    assert found >= 8


def test_a_threefold_rise_after_feeds_is_found():
    found = [each for seed in range(40) for each in month(seed, 3) if each.name == "feed"]
    assert len(found) >= 32
    assert 2.5 < np.median([each.times for each in found]) < 3.8


@pytest.mark.parametrize("with_the_clock", [False, True])
def test_chance_and_the_clock_are_no_pattern(with_the_clock):
    assert sum(bool(month(seed, 1, with_the_clock=with_the_clock)) for seed in range(100)) <= 5


@pytest.mark.parametrize("seed", range(3))
def test_every_number_agrees_with_a_tally_across_a_clock_change(seed):
    chance, records, tally = random.Random(seed), [], Counter()
    first, last = date(2026, 10, 24), date(2026, 10, 26)
    for at in range(1_792_710_000, 1_792_710_000 + 6 * DAY, 60):
        local, state = datetime.fromtimestamp(at, BERLIN), chance.choice([*period.SEEN, "not_seen"])
        asleep, woke, upset = (chance.random() < share for share in (0.3, 0.01, 0.005))
        records.append(("mila", at, Minute(at, {state: 60}, ("seems_asleep",) * asleep, {}, woke=woke)))
        if upset:
            records += [
                ("mila", at, journal.EpisodeOpened(episode=at)),
                ("mila", at + 50, journal.EpisodeEnded(20, episode=at)),
            ]
        if first <= local.date() <= last:
            tally.update({state: 60, "asleep": 60 * asleep, "wakings": woke, "episodes": upset})
            tally[local.date(), local.hour, state] += 60
    store = Store(None)
    store.commit(Batch(records=records))
    found = period.read(store, "mila", first, last, BERLIN, 2e9)
    by_hour = {
        (day, hour, state): spent[state]
        for day, hours in found.hours.items()
        for hour, spent in hours.items()
        for state in (*period.SEEN, "not_seen")
    }
    assert +Counter({**found.totals, **by_hour, "episodes": len(found.episodes)}) == +tally
    assert found.end - found.start == 73 * HOUR


def test_a_note_needs_no_signals_can_be_changed_and_stays_text(tmp_path):
    stage, hub = Stage(start="2026-12-05T12:00+00:00"), Hub(tmp_path, time_zone="UTC")
    for said in (
        {"note": "Seizure", "from": "2026-11-02T03:10", "to": "2026-11-02T03:12", "text": "long", "id": "a"},
        {"note": "Seizure", "from": "2026-11-02T03:10", "to": "2026-11-02T03:11", "text": "=1+1 <b>", "id": "a"},
        *[{"note": "feed"}] * 2,
        {"note": "dose", "id": "b"},
        {"note": "dose", "id": "b", "remove": True},
        {"note": "dose", "from": "2031-01-01T00:00"},
    ):
        stage.send("feedback", said)
    assert (len(stage.warnings), stage.heard("taught")) == (1, [])
    hub.write("mila", "name: Mila")
    (hub.folder / "data").mkdir()
    with closing(Store(hub.folder / "data")) as store:
        store.commit(Batch(records=[("mila", stage.now, entry) for entry in stage.of(journal.Noted)]))
        assert [note.name for note in happenings.notes(store, "mila")] == ["seizure", "feed"]
    command = [*HUB, "report", "mila", "--from", "2026-11-01", "--to", "2026-11-30", "--config", hub.config]
    [row] = csv.DictReader(io.StringIO(subprocess.check_output([*command, "--csv"], text=True)))
    assert (row["kind"], row["what"], row["seconds"], row["text"]) == ("note", "seizure", "60", "'=1+1 <b>")
    assert "03:10 seizure (1 min): =1+1 &lt;b&gt;" in subprocess.check_output(command, text=True)
