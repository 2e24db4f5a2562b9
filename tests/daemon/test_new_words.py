"""A new word teaches nothing until someone says which state it stands under."""

import os
import pty
import re
import subprocess
from contextlib import closing

from insension_hub.recognition.learning import lexicon
from insension_hub.rules.resident import Rules
from insension_hub.storage.store import Store
from tests.daemon.test_upgrade import SAMPLE
from tests.rig.played import played
from tests.rig.servers import Hub, command

RULES = "name: Zoe\npassport: [{when: cry, means: displeasure}]\ncarers: [{name: Sam, notify: mobile_app_sam}]"
PAIN = SAMPLE / "pain.eaf"


def learned(hub):
    with closing(Store.if_there(hub.folder / "data")) as store:
        labels = store.labels.of("zoe")
    return len(labels), lexicon(labels, Rules(name="Zoe"))


async def test_teach_stops_in_a_script_takes_the_flag_and_remembers_it(tmp_path):
    hub = Hub(tmp_path)
    hub.write("zoe", RULES)
    refused = await command(hub, "teach", "zoe", PAIN, stdin=subprocess.DEVNULL)
    assert (refused.returncode, "--means pain=STATE" in refused.stderr, learned(hub)) == (1, True, (0, {}))
    for flags in (("--means", "pain=displeasure"), ()):
        assert (await command(hub, "teach", "zoe", PAIN, *flags, stdin=subprocess.DEVNULL)).returncode == 0
        assert learned(hub) == (16, {"pain": "displeasure"})


async def test_teach_asks_at_a_terminal_until_it_gets_a_state(tmp_path):
    hub = Hub(tmp_path)
    hub.write("zoe", RULES)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\nbad\nDispleasure\n")
    taught = await command(hub, "teach", "zoe", PAIN, stdin=terminal)
    for end in (keyboard, terminal):
        os.close(end)
    assert (taught.stdout.count("Is “pain” a kind of"), learned(hub)) == (3, (16, {"pain": "displeasure"}))


async def test_neither_mqtt_nor_the_page_assumes_a_state(hub):
    hub.write("zoe", RULES)
    async with played(hub) as play, play.page() as http:
        await play.show("zoe", 6, cry=1)
        await play.send("insension/zoe/feedback", {"label": "pain"})
        assert (await play.hears("zoe/taught", label="pain"))["needs"] == "means"

        page = await (await http.get("/teach?r=zoe")).text()
        assert "What kind of word is “pain”?" in page
        assert re.search('<select name="kind">\\s*<option value="">', page)
        form = {"r": "zoe", "token": re.search('name="token" value="(.*?)"', page)[1]}
        assert (await http.post("/teach", data=form | {"new": "ache", "kind": ""})).status == 400
        assert learned(hub) == (1, {})
        await http.post("/teach", data=form | {"place": "pain", "means": "displeasure"})
        assert learned(hub) == (1, {"pain": "displeasure"})
