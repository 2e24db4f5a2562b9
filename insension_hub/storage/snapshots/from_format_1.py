"""Format 1's snapshots as format 2's. Open alerts and running responses go on."""

from hashlib import sha256
from typing import Any

from insension_hub.messages.words import HOUR
from insension_hub.storage.snapshots import format_2 as new

Old = dict[str, Any]


def snapshot(resident: str, old: Old, saved_at: float) -> new.Snapshot:
    episodes, responses = old["episodes"], old["responses"]
    alerts = {alert["id"]: alert for alert in old["alerts"]["kept"]}
    faults = {cause: fault for cause, fault in old["faults"]["active"].items() if cause != "not_seen"}
    sources = {
        name: new.Source(source["heard_at"], source["version"], tuple(source["listed"]), lists=bool(source["listed"]))
        for name, source in old["sources"].items()
    }
    holds = [hold for run in responses["running"] for hold in _holds(resident, run)]
    by_hand = {device: min(saved_at, until - HOUR) for device, until in responses["left_alone"].items()}
    made = new.Snapshot(
        at=saved_at,
        room=new.RoomMemory(sources, devices=new.HeldDevices(holds, by_hand, responses["ours_until"])),
        attention=_attention(old, saved_at),
        episodes=new.Episodes(episodes["count"], openings=episodes["openings"]),
        helping=new.Helping(responses["count"]),
        runs=new.Runs(
            [_run(run) for run in responses["running"]],
            {key: _record(record) for key, record in responses["records"].items()},
        ),
        trials=new.Trials([_trial(trial) for trial in old["outcomes"]["trials"]]),
        faults=new.Faults(len(faults)),
        teaching=new.Teaching(old["teaching"]["count"], old["teaching"]["hinted"]),
        likes=new.Likes(old["likes"]["seen"], old["likes"]["faded_at"]),
    )
    subjects: dict[str | None, tuple[str, int]] = {}
    for number, (cause, fault) in enumerate(faults.items(), 1):
        cause = f"test:{cause.partition('/')[2]}" if cause.startswith("test:") else cause
        made.faults.active[cause] = new.Fault(number, _words(fault["message"]), fault["due"], fault["until"])
        subjects[fault["alert"]] = (cause, number)
    if unseen := old["faults"]["active"].get("not_seen"):
        made.sight, subjects[unseen["alert"]] = new.Sight("lost", saved_at, 1), ("not_seen", 1)
    if asked := alerts.get(old["requests"]["alert"]):
        _go_on_with_request(made, asked, old["requests"]["asked_at"])
        subjects[asked["id"]] = ("request", 1)
    if episode := episodes["current"]:
        _go_on_with_episode(made, episodes, alerts.get(episode["alert"]), saved_at)
        subjects[episode["alert"]] = ("distress", episode["number"])
    made.alerts = new.Alerts(old["alerts"]["count"], _alerts(alerts, subjects))
    return made


def ledger(old: Old | None) -> new.Ledger:
    if old is None:
        return new.Ledger()
    claims = {topic: new.Claim(resident, at + HOUR) for topic, (resident, at) in old["faults"].items()}
    return new.Ledger(old["day"], {phone: {"": count} for phone, count in old["pushes"].items()}, claims)


def _words(sentence: str) -> new.Phrase:
    return new.Phrase("{text}", {"text": sentence})


def _attention(old: Old, saved_at: float) -> new.Attention:

    chosen = old["situation"]
    return new.Attention(old["paused_until"], chosen and (chosen[0], chosen[1]), chosen and chosen[0], saved_at)


def _alerts(alerts: dict[str, Old], subjects: dict[str | None, tuple[str, int]]) -> list[new.Alert]:
    """Format 1 could hold several urgent alerts. The last goes on calling, and an answer to it is one to all."""
    urgent = [name for name, alert in alerts.items() if alert["kind"] == "urgent" and alert["status"] != "resolved"]
    if urgent and all(subject != "distress" for subject, _ in subjects.values()):
        subjects[urgent[-1]] = ("distress", 0)
    made = []
    for name, alert in alerts.items():
        phase = {"acknowledged": "acknowledged", "resolved": "closed"}.get(alert["status"], "calling")
        if phase == "calling" and (alert["told_at"] is None or (alert["quiet"] and not alert["called"])):
            phase = "recorded" if alert["told_at"] is None else "covered"
        made.append(
            new.Alert(
                name,
                *subjects.get(name, (f"earlier:{name}", 0)),
                kind=alert["kind"],
                raised_at=alert["raised_at"],
                phase=phase,
                status=alert["status"],
                text=_words(alert["text"]) if alert["text"] else None,
                because=tuple(alert["because"]),
                alarms=int(alert["kind"] == "urgent"),
                answered_at=None if name in urgent[:-1] else alert["answered_at"],
                **{
                    key: alert[key]
                    for key in ("offer", "instruction", "found_before", "called", "rounds", "told_at", "next_at")
                },
            )
        )
    return made


def _go_on_with_episode(made: new.Snapshot, episodes: Old, alert: Old | None, saved_at: float) -> None:
    old, alert = episodes["current"], alert or {}
    causes = [new.Cause(tuple(c["signs"]), tuple(c["without"]), c["urgent"], c["learned"]) for c in episodes["causes"]]
    made.episodes.distress_at = saved_at
    made.episodes.current = new.Episode(
        old["number"],
        old["opened"],
        saved_at,
        saved_at,
        phase="calm" if episodes["tally"]["present"] is False else "distressed",
        causes=causes,
        signs=[sign for cause in causes if not cause.learned for sign in cause.signs],
        because=tuple(alert.get("because", ())),
        instruction=alert.get("instruction"),
        is_third=old["unaided"],
        alarms=int(alert.get("kind") == "urgent"),
        urgent_until=old["urgent_until"],
        attended=old["attended"],
        closed_at=alert["answered_at"] if alert.get("status") == "resolved" else None,
    )
    running = next((run.response for run in made.runs.running if run.id == old["command"]), None)
    response = alert.get("offer") or running or old["command"]
    made.helping.for_episode = new.Attempt(
        old["number"],
        old["tried_at"],
        old["context"],
        old["found_before"],
        response,
        old["command"],
        alert.get("text") or None,
    )


def _go_on_with_request(made: new.Snapshot, alert: Old, asked_at: float) -> None:
    request = new.Request(
        1, "demand", alert["raised_at"], asked_at, False, has_lasted=True, because=tuple(alert["because"])
    )
    made.requests = new.Requests(1, request)
    made.helping.for_request = new.Attempt(1, asked_at, response=alert["offer"], asks=alert["text"] or None)


def _run(old: Old) -> new.Run:
    return new.Run(
        old["id"],
        old["response"],
        old["key"],
        old["kind"],
        _words(old["because"]),
        old["device"],
        old["until"],
        min(old["check_at"], old["until"]) if old["ending"] and not old["tries"] else old["check_at"],
        phase="undoing" if old["ending"] else "running" if old["confirmed"] else "starting",
        calls=tuple(new.Call(**call) for call in old["calls"]),
        undo_script=old["undo_script"],
        undo_payload=old["undo_payload"],
        by_topic=not old["changes"] and not old["calls"],
        ending=_words(old["ending"]) if old["ending"] else None,
        failed=bool(old["failure"]),
        tries=old["tries"],
    )


def _holds(resident: str, run: Old) -> list[new.Hold]:
    grip = "undoing" if run["tries"] else "letting_go" if run["ending"] else "driving"
    by_topic = {"before": {"payload": run["undo_payload"]}, "target": {"payload": None}, "settled": {}}
    return [
        new.Hold(resident, run["id"], device, run["started"], settles_at=run["settles_at"], grip=grip, **change)
        for device, change in (run["changes"] or {run["device"]: by_topic}).items()
    ]


def _record(old: Old) -> new.Record:
    return new.Record(**{**old, "fingerprint": sha256(old["fingerprint"].encode()).hexdigest()})


def _trial(old: Old) -> new.Trial:
    return new.Trial(
        old["id"], old["response"], old["context"], old["at"], setting=old["setting"], by_a_carer=old["by_hand"]
    )
