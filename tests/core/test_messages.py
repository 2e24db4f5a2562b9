import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.stage import BASE, LAMP, Stage
from tests.rig.servers import HUB

KEYS = ["source", "signals", "features", "joints", "people", "objects", "at", "for", "alert", "answer", "command"]
KEYS += ["label", "hint", "from", "to", "name", "cry", "temperature", "after", "type", "last_seen", "was", "means"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5) | st.sampled_from(KEYS),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
)
TOPICS = ["signals", "context", "feedback", "pause", "situation", "room", "frigate/events", "frigate/cam/person"]


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(TOPICS), VALUES | st.binary(max_size=20)), max_size=10))
def test_no_payload_stops_the_next_call_for_help(messages):
    stage = Stage("frigate: {camera: cam}\n" + LAMP)
    for topic, payload in messages:
        stage.send(topic, payload if isinstance(payload, bytes) else json.dumps(payload))
        stage.wait(1)
    stage.show(1, "scream")
    assert stage.heard("alert", kind="urgent")


@pytest.mark.parametrize("bad", ["high", 7, -1, float("nan"), [1], 10**400], ids=lambda bad: str(bad)[:5])
def test_a_bad_field_is_dropped_with_one_warning_and_the_rest_counts(bad):
    stage = Stage()
    for _ in range(3):
        stage.send("signals", json.dumps({"source": "a", "signals": {"cry": bad, "scream": 1}}))
        stage.wait(0.2)
    assert stage.summary("alert", "because") == [(["scream"],)]
    assert len(stage.warnings) == 1
    assert "cry" in stage.warnings[0]


def replay(tmp_path, *lines):
    (tmp_path / "mila.yaml").write_text(BASE)
    text = "".join(f"{line}\n" for line in lines)
    return subprocess.run([*HUB, "replay", "--rules", tmp_path, "-"], input=text, capture_output=True, text=True)


def test_replay_warns_of_a_bad_payload_and_echoes_the_clock_after_all_that_is_due(tmp_path):
    scream = '{"t": 2, "topic": "insension/mila/signals", "payload": {"source": "a", "signals": ["scream"]}}'
    done = replay(tmp_path, '{"t": 1, "topic": "insension/mila/signals", "payload": "?"}', "", scream, '{"t": 200}')
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["t"] for line in lines if line.get("topic") == "insension/mila/alert"] == [2.3, 122.3]
    assert (lines[-1], done.returncode) == ({"t": 200}, 0)
    assert ":1: insension/mila/signals" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mila.yaml"]


@pytest.mark.parametrize("line", ["hello", "[]", '{"topic": "a"}', '{"t": 1, "topic": "a"}', '{"t": 1800000000}'])
def test_a_line_that_is_no_recording_line_is_an_error(tmp_path, line):
    done = replay(tmp_path, '{"t": 0}', line)
    assert done.returncode == 1
    assert done.stderr.startswith("<stdin>:2: ")
    assert "Traceback" not in done.stderr
