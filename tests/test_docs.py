"""Every example in the manual is run, and every link leads somewhere."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import yaml

from benchmarks import clips
from insension_hub.messages import journal, vocabulary
from insension_hub.perception import model_files
from insension_hub.rules import folder
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import load_settings
from tests.core.stage import Stage
from tests.recognition import test_files
from tests.rig.servers import HUB, Listener, free_port, need, until

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "DOCS.md", *sorted(ROOT.glob("docs/*.md"))]
SECRETS = "mqtt_password: a\nhome_assistant_token: b\nbed_camera: rtsp://127.0.0.1:1/bed\ndoor_password: c\n"
NOT_RUN_HERE = {
    "scripts/": "`.ci/run` runs the tests and the installed demo",
    "pip install": "`.ci/run` installs the package",
    "docker compose": "no Docker engine is at hand; `scripts/build-image` runs the image",
    "python -m benchmarks": "speed is measured, not tested",
    "python3.11 -m venv": "it makes the benchmark's reference",
}


def blocks(kind, pages=PAGES):
    return [block for page in pages for block in re.findall(rf"```{kind}\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.parametrize(
    "text", [text for text in blocks("yaml") if not text.startswith("# automation")], ids=lambda text: text[:20]
)
def test_each_yaml_example_loads(tmp_path, text):
    (tmp_path / "secrets.yaml").write_text(SECRETS)
    if text.startswith(("# hub.yaml", "# box.yaml")):
        (tmp_path / "hub.yaml").write_text(text)
        assert load_settings(tmp_path / "hub.yaml").mqtt.password.get_secret_value() == "a"
    else:
        rules, _ = folder.read_one(
            tmp_path / "mila.yaml", text if re.search("^name:", text, re.MULTILINE) else f"name: Mila\n{text}"
        )
        if text.startswith("timing"):
            assert (rules.timing.model_dump(), rules.limits.model_dump()) == tuple(
                Rules(name="a").model_dump()[key] for key in ("timing", "limits")
            )


def test_each_condition_and_message_in_a_table_is_understood():
    room = "room: {music: {topic: a}, temperature: {topic: b}, light: {topic: c}}\nsituations: {asleep: {}, bath: {}}\n"
    conditions = re.findall(r"`({.*?})`", (ROOT / "docs/rules.md").read_text())
    assert len(conditions) > 8
    for condition in conditions:
        Stage(f"{room}carers: [{{name: Sam, notify: a, only_when: {condition}}}]")
    stage, page = Stage(room + "responses: {a: {ask_carer: b}}"), ROOT / "docs/mqtt.md"
    stage.show(10, "cry")
    stage.send("signals", *blocks("json", [page]))
    for line in page.read_text().partition("## Out")[0].splitlines():
        for payload in re.findall(r"`({.*?})`", line):
            stage.send(line.split("`")[1] if line.startswith(("| `pause", "| `situation")) else "feedback", payload)
            stage.send("pause", {"for": 0})
            stage.show(5, "cry")
    assert stage.warnings == []


def test_the_example_recording_calls_a_carer():
    [recording] = blocks("json", [ROOT / "docs/commands.md"])
    assert '"kind":"urgent"' in subprocess.check_output([*HUB, "replay", "-"], input=recording, cwd=ROOT, text=True)


async def test_the_example_automation_fires(home, home_hub):
    [text] = [text for text in blocks("yaml") if text.startswith("# automation")]
    home_hub.write("mila", "name: Mila\npassport: [{when: scream, means: displeasure, urgent: true}]")
    await home_hub.start()
    await home.wait_for("sensor.mila_state", "not_seen")
    await home.automate(yaml.safe_load(text))
    async with Listener(home.broker.port) as mqtt:
        await mqtt.send("insension/mila/signals", {"source": "microphone", "signals": ["scream"]})
        await home.wait_for("light.bed_light", "on")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "\ninsension-hub " in page.read_text()], ids=lambda page: page.name
)
async def test_each_command_works(tmp_path, broker, page):
    commands = [
        line
        for block in blocks("sh", [page])
        for line in block.splitlines()
        if not line.startswith(tuple(NOT_RUN_HERE))
    ]
    (tmp_path / "rules").mkdir()
    shutil.copy(ROOT / "rules/mila.yaml", tmp_path / "rules")
    if any("watch" in command for command in commands):
        need((model_files.folder() / model_files.FACE).exists(), "needs `insension-hub models fetch`")
        clips.save(tmp_path / "clip.mp4", [np.full((240, 320, 3), 128, np.uint8)] * 5)
        (tmp_path / "rules/jonas.yaml").write_text(
            f"name: Jonas\ncameras: {{bed: {{source: {tmp_path}/clip.mp4, remote: true}}}}"
        )
    (tmp_path / "downloads").mkdir()
    for name in ("hub.yaml", "box.yaml"):
        (tmp_path / name).write_text(
            json.dumps({"mqtt": {"host": "127.0.0.1", "port": broker.port}, "web": {"port": free_port()}})
        )
    (tmp_path / "table.csv").write_text(test_files.text().replace("Zoë", "Mila"))
    (tmp_path / "session.eaf").write_text(test_files.SESSION)
    env, log = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}, tmp_path / "log"
    for command in commands:
        with log.open("w") as output:
            process = await asyncio.create_subprocess_shell(
                f"exec {command}", cwd=tmp_path, env=env, stdout=output, stderr=output
            )
        if re.search("(run|watch) --config", command):
            await until(lambda: re.search("Connected to|capture is on", log.read_text()))
            process.send_signal(signal.SIGTERM)
        assert await process.wait() == 0, log.read_text()


def test_no_command_escapes_these_tests():
    assert all(
        line.startswith(("insension-hub ", *NOT_RUN_HERE)) for block in blocks("sh") for line in block.splitlines()
    )


def test_links_lead_somewhere_and_every_sign_is_listed():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            assert file.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], (page, anchor)
    assert all(f"`{sign}`" in (ROOT / "docs/cameras.md").read_text() for sign in vocabulary.SIGNS)


def test_each_source_file_that_the_manual_names_exists():
    for page in PAGES:
        for name in re.findall(r"`(\w+/[\w/]+\.py)`", page.read_text()):
            assert (ROOT / name).exists() or (ROOT / "insension_hub" / name).exists(), (page, name)


def test_every_kind_of_journal_entry_is_listed():
    listed = (ROOT / "docs/data.md").read_text()
    assert [kind for kind in get_args(journal.AnyEntry) if f"`{kind.__struct_config__.tag}`" not in listed] == []
