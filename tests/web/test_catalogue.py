"""Every text that a carer reads is in the German catalogue, with the same blanks."""

import subprocess
import sys
from pathlib import Path

from insension_hub.messages.journal import ResponseStarted
from insension_hub.messages.phrases import phrase, say
from tests.core.stage import LAMP, Stage, load


def test_the_catalogue_is_whole():
    script = Path(__file__).parents[2] / "scripts/texts"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_what_the_core_says_is_translated_with_its_plurals():
    stage = Stage(LAMP)
    for _ in range(3):
        stage.show(10, "cry")
        stage.show(2000, step=2)
    assert [say(entry.because, "de") for entry in stage.of(ResponseStarted)] == [
        "in solchen Lagen noch nicht versucht",
        "in 1 von 1 ähnlichen Nachmittag folgte darauf Ruhe",
        "in 2 von 2 ähnlichen Nachmittagen folgte darauf Ruhe",
    ]


def test_a_mistake_in_the_rules_is_translated_with_a_decimal_comma():
    warm = "{action: climate.set_temperature, entity: climate.a, data: {temperature: 30.5}}"
    error = load(mila=f"name: Mila\nresponses: {{warm: {warm}}}").errors["mila"]
    assert "30,5 °C liegt außerhalb der Grenzen" in say(error, "de")
    assert "30.5 °C is outside the limits" in str(error)


def test_a_users_text_is_never_taken_for_a_blank_or_translated():
    silent = phrase("“{source}” has stopped reporting on {name}.", source="{name}", name="Calm")
    assert say(silent, "de") == "„{name}“ meldet nichts mehr zu Calm."
