import csv
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from insension_hub.cli.common import OptionalConfig, find_resident, find_settings, need_camera_extra, warn
from insension_hub.errors import HubError
from insension_hub.messages.words import FEELINGS, Feeling, as_text, spoken, word

if TYPE_CHECKING:
    from insension_hub.annotations.reading import Reading
    from insension_hub.perception.pictures import Zone
    from insension_hub.signals.clips import Clip


def teach(
    resident: Annotated[str, typer.Argument(metavar="ID", help="Her id: the name of her rules file.")],
    files: Annotated[list[Path] | None, typer.Argument(help="ELAN files, ELAN or BORIS exports, or tables.")] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Only print what was read, as CSV.")] = False,
    subject: Annotated[
        str | None, typer.Option(help="Who she is in a file with several people.", metavar="NAME")
    ] = None,
    retract: Annotated[bool, typer.Option("--retract", help="Forget what these files taught.")] = False,
    means: Annotated[
        list[str] | None,
        typer.Option(
            help="The state that a new word stands under, like pain=displeasure. May be repeated.", metavar="WORD=STATE"
        ),
    ] = None,
    config: OptionalConfig = None,
    rules: Annotated[
        Path | None, typer.Option(help="The folder of rules, if not the one in the settings.", metavar="DIR")
    ] = None,
) -> None:
    """Learn from annotated files. A running hub takes it up within seconds."""
    from insension_hub.annotations import reading

    if only_list:
        found = [each for path in files or [Path(resident)] for each in reading.annotations(path)]
        out = csv.writer(sys.stdout, lineterminator="\n")
        out.writerow(["tier", "start", "end", "value"])
        out.writerows(
            (as_text(each.tier), round(each.start, 3), round(each.end, 3), as_text(each.value)) for each in found
        )
        return

    from insension_hub.messages.journal import LabelKept, LabelRetracted
    from insension_hub.recognition import learning
    from insension_hub.storage.history import History
    from insension_hub.storage.store import Batch, Store

    if not files or len({path.name for path in files}) < len(files):
        raise HubError("Give one or more files, each with a name of its own: teaching a name again replaces it")
    settings = find_settings(config)
    resident, hers = find_resident(rules or settings.rules_dir, resident)
    said = dict(map(_word_and_state, means or ()))
    with closing(Store.if_there(settings.data_dir)) as store:
        # The labels that hold an earlier answer may be the ones that are about to be replaced.
        said = {each.word: each.means for each in store.labels.of(resident) if each.means and not each.sign} | said
    hers = hers.model_copy(update={"words": {**hers.words, **said}})
    zones = {camera.zone for camera in hers.cameras.values()}
    watch = partial(_watch, zone=zones.pop() if len(zones) == 1 else None)
    readings = {} if retract else {path: reading.read(path, resident, hers, subject, watch) for path in files}
    new = learning.unplaced_words([each.label for found in readings.values() for each in found.taught], hers)
    said |= _ask_what_they_mean(new)
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(Store(settings.data_dir)) as store, closing(History(settings.data_dir)) as history:
        live = history.names(resident)
        for path in files:
            if retract:
                print(f"{path}: forgot {len(store.labels.retract(resident, path.name))} labels")
            else:
                store.labels.keep(resident, readings[path].placed(said), replacing=path.name)
                _report(path, readings[path], live)
            entry = (LabelRetracted if retract else LabelKept)(path.name, by="the teach command")
            store.commit(Batch(records=[(resident, time.time(), entry)]))


def _word_and_state(text: str) -> tuple[str, Feeling]:
    name, _, state = text.rpartition("=")
    if feeling := name and next((feeling for feeling in FEELINGS if feeling == word(state)), None):
        return word(name), feeling
    raise HubError(f"--means: {text!r} should be a word, `=` and one of {', '.join(FEELINGS)}, like pain=displeasure")


def _ask_what_they_mean(words: list[str]) -> dict[str, Feeling]:
    """Guessing could teach the hub that her distress is calm."""
    if words and not sys.stdin.isatty():
        flags = " ".join(f"--means {name}=STATE" for name in words)
        raise HubError(
            f"Nothing was taught, since it is not known which state these words stand under: {', '.join(words)}. "
            f"Add {flags}, with one of {', '.join(FEELINGS)} as STATE, or list them under `words` in her rules"
        )
    answers: dict[str, Feeling] = {}
    for name in words:
        while name not in answers:
            state = word(typer.prompt(f"Is “{spoken(name)}” a kind of {', '.join(FEELINGS[:-1])} or {FEELINGS[-1]}?"))
            answers.update((name, feeling) for feeling in FEELINGS if feeling == state)
    return answers


def _watch(path: Path, zone: "Zone | None") -> "Clip | None":
    from insension_hub.annotations import elan

    if not (recordings := elan.linked_media(path) if path.suffix.lower() == ".eaf" else []):
        return None
    need_camera_extra()
    from insension_hub.perception import files, model_files

    model_files.fetch_on_first_use(warn)
    warn(f"Watching {', '.join(file.name for file, _ in recordings)}")
    if (seen := files.signals_of(recordings, warn, zone)).empty:
        raise HubError(f"{path}: nothing of her was seen or heard in its recordings. `watch --overlay` shows why")
    return seen


def _report(path: Path, reading: "Reading", live: set[str]) -> None:
    def listed(names: set[str]) -> str:
        more = f" and {len(names) - 40} more" if len(names) > 40 else ""
        return ", ".join(sorted(names)[:40]) + more or "none"

    unmarked = f" ({reading.unmarked} of the neutral ones from unmarked time)" if reading.unmarked else ""
    print(f"{path}: learned {len(reading.taught)} episodes")
    print(f"  states: {', '.join(f'{state} {count}' for state, count in sorted(reading.states.items()))}{unmarked}")
    print(f"  signs: {listed(reading.signs)}")
    print(f"  context: {listed(reading.context)}")
    if reading.skipped:
        print(f"  skipped as free text: {listed(reading.skipped)}")
    if missing := reading.signs - live:
        why = (
            "They help only once a source sends them by these names"
            if live
            else "The hub has had no signals from her yet"
        )
        print(f"  no live source reports: {listed(missing)}. {why}")
