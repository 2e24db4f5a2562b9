"""Bringing a database of format 1 up to format 2: typed journal entries, and snapshots apart from live objects."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import json

from insension_hub.storage.snapshots import from_format_1

Row = tuple[float, str, str, dict[str, Any]]
"""A journal row: its time, kind, author and details."""
_UNREADABLE = (msgspec.DecodeError, LookupError, TypeError, ValueError, AttributeError)
_RENAMED = {"confirmed": "response_confirmed", "verdict": "verdict", "stopping": "response_stopping"}


def migrate(db: sqlite3.Connection) -> None:
    """Whatever cannot be read is left as it is."""
    db.execute("CREATE INDEX journal_by_kind ON journal (resident, kind, at)")
    now = wall = 0.0
    for (raw,) in db.execute("SELECT state FROM hub").fetchall():
        with suppress(*_UNREADABLE):
            state = json.decode(raw)
            now, wall = state["now"], state["now"] + state["offset"]
            state |= {"ledger": from_format_1.ledger(state.pop("commons")), "trusted_wall": wall}
            db.execute("UPDATE hub SET state = ?", (json.encode(state),))
    for resident, snapshot, rules in db.execute("SELECT id, snapshot, rules FROM residents").fetchall():
        with suppress(*_UNREADABLE):
            made = json.encode(from_format_1.snapshot(resident, json.decode(snapshot), now))
            db.execute("UPDATE residents SET snapshot = ? WHERE id = ?", (made, resident))
        with suppress(*_UNREADABLE):
            db.execute(
                "UPDATE residents SET rules = ? WHERE id = ?", (json.encode({"values": json.decode(rules)}), resident)
            )
    for (resident,) in db.execute("SELECT DISTINCT resident FROM journal").fetchall():
        _retype_journal(db, resident, wall)


def _retype_journal(db: sqlite3.Connection, resident: str, saved_at: float) -> None:
    query = "SELECT id, at, kind, author, details FROM journal WHERE resident = ? ORDER BY at, id"
    translator, rows = _Translator(), []
    for number, at, kind, author, details in db.execute(query, (resident,)).fetchall():
        with suppress(*_UNREADABLE):
            rows += list(translator.translate(at, kind, author, json.decode(details)))
            db.execute("DELETE FROM journal WHERE id = ?", (number,))
    rows += translator.ends_of_stretches(saved_at or max((row[0] for row in rows), default=0))
    db.executemany(
        "INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?)",
        ((resident, at, kind, by, json.encode(details).decode()) for at, kind, by, details in rows),
    )


class _Translator:
    def __init__(self) -> None:
        self._episode: int | None = None
        self._episode_of: dict[str, int | None] = {}
        """For each alert and command."""
        self._closed_by_a_carer: set[str] = set()
        self._stretches: dict[str, tuple[float, float, str]] = {}
        """The pause and the situation that are going on: since when, until when, and the name."""

    def translate(self, at: float, kind: str, by: str, old: dict[str, Any]) -> Iterator[Row]:
        if kind in ("pause", "situation"):
            yield from self._stretch(at, kind, by, old)
        elif new := self._entry(kind, old):
            yield at, new[0], by, new[1]

    def ends_of_stretches(self, until: float) -> Iterator[Row]:
        for kind in list(self._stretches):
            yield self._end(kind, until)

    def _entry(self, kind: str, old: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
        if kind in ("episode", "alert", "command"):
            return {"episode": self._of_episode, "alert": self._of_alert, "command": self._of_command}[kind](old)
        belongs = {"episode": self._episode_of.get(old.get("id", ""))}
        if kind == "answer":
            self._closed_by_a_carer |= {old["id"]} if old["answer"] != "on_my_way" else set()
            return "answered", {"alert": old["id"], "answer": old["answer"], "after": old["after"], **belongs}
        if kind in _RENAMED:
            more = {"because": _words(old["because"])} if kind == "stopping" else {"answer": old.get("answer")}
            return _RENAMED[kind], {"command": old["id"], **more, **belongs}
        if kind == "label":
            odds = old.get("odds") or {"": 1}
            span: dict[str, Any] = {key: old[key] for key in ("start", "end", "origin") if key in old}
            return "label_kept", {"label": old["id"], "word": max(odds, key=odds.__getitem__), **span}
        return {
            "cause": ("cause_named", {"alert": old.get("id"), "was": old.get("was"), **belongs}),
            "retraction": ("label_retracted", {"label": old.get("id")}),
            "by_hand": ("changed_by_hand", old),
            "edit": ("rules_edited", old),
            "export": ("exported", old),
            "test": ("test_asked", old),
        }[kind]

    def _of_episode(self, old: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        if old["status"] == "opened":
            self._episode = old["number"]
            return "episode_opened", {"episode": old["number"], "signs": old["because"]}
        self._episode = None
        return "episode_ended", {"episode": old["number"], "lasted": max(0, old["lasted"])}

    def _of_alert(self, old: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
        is_distress = old["kind"] in ("urgent", "displeasure", "suggestion")
        about = {
            "alert": old["id"],
            "episode": self._episode_of.setdefault(old["id"], self._episode if is_distress else None),
        }
        if old["status"] == "acknowledged":
            return None  # Its answer has a row of its own.
        if old["status"] == "resolved":
            return "alert_closed", {**about, "how": "answered" if old["id"] in self._closed_by_a_carer else "passed"}
        called = {"kind": old["kind"], "to": old.get("to", ()), "signs": old["because"]}
        return "alert_called", {**about, **called, "only_recorded": old["status"] == "recorded"}

    def _of_command(self, old: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        about = {"command": old["id"], "episode": self._episode_of.setdefault(old["id"], self._episode)}
        if old["status"] == "started":
            return "response_started", {**about, "response": old["response"], "because": _words(old["because"])}
        if old["status"] == "failed":
            return "response_stopping", {**about, "because": _words(old["because"]), "failed": True}
        return "response_ended", {**about, "how": old["status"]}

    def _stretch(self, at: float, kind: str, by: str, old: dict[str, Any]) -> Iterator[Row]:
        """Format 1 has what was asked for. It lasted that long, or until the next wish."""
        if kind in self._stretches:
            yield self._end(kind, at)
        if old["seconds"]:
            self._stretches[kind] = (at, at + old["seconds"], old.get("name") or "")
            yield at, "stretch_began", by, {"kind": kind, "name": old.get("name") or ""}

    def _end(self, kind: str, at_the_latest: float) -> Row:
        since, until, name = self._stretches.pop(kind)
        end = max(since, min(until, at_the_latest))
        return end, "stretch_ended", "", {"kind": kind, "lasted": end - since, "name": name}


def _words(sentence: str) -> dict[str, Any]:
    return {"id": "{text}", "values": {"text": sentence}}
