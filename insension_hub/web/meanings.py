"""Which signs mean what: the table, its proposals, her readiness, and teaching an annotated file."""

import logging
import tempfile
from contextlib import closing
from datetime import timedelta
from logging.handlers import BufferingHandler
from pathlib import Path, PurePosixPath

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages.events import Journalled
from insension_hub.messages.journal import LabelKept
from insension_hub.messages.phrases import phrase
from insension_hub.recognition.learning import STATES, lexicon
from insension_hub.reports import meanings, period, readiness
from insension_hub.rules.resident import Rules
from insension_hub.storage.history import History
from insension_hub.storage.store import Store
from insension_hub.web.forms.sections import AUTONOMY
from insension_hub.web.request import PageRequest
from insension_hub.web.rules_file import RulesFile

ORDINARY_WINDOWS = 300


async def show(request: PageRequest) -> web.Response:
    resident, wall, today = request.resident, request.wall, request.local(request.wall).date()
    rules, first = resident.rules, max(today - timedelta(27), min(today, resident.rules.learn_from or today.min))
    await request.backend.settled()
    found = await request.backend.compute(
        _meanings,
        request.backend.settings.data_dir,
        resident.id,
        rules,
        resident.live_signs,
        rules.learning_starts(request.zone),
    )
    weeks, labels = await request.read(
        lambda store, _: (
            period.read(store, resident.id, first, today, request.zone, wall),
            store.labels.of(resident.id),
        )
    )
    can_protest = any(entry.means == "protest" for entry in rules.passport)
    files = [label for label in labels if label.id.startswith(f"{label.origin}#") and label.session != label.origin]
    return request.page(
        "meanings",
        resident=resident,
        found=found,
        states=[state for state in STATES if found.episodes[state]],
        ready=readiness.of(weeks, lexicon(labels, rules), can_protest=can_protest),
        autonomy=dict(AUTONOMY),
        files={name: sum(each.origin == name for each in files) for name in {each.origin: None for each in files}},
    )


async def accept(request: PageRequest) -> web.Response:
    """A second press finds the entry there already."""
    file, signs = RulesFile.asked_for(request), request["signs"].split()
    section = "passport" if request["live"] else "seen_by_people"
    named = {"when": signs if signs[1:] else request["signs"]} if request["live"] else {"sign": " + ".join(signs)}
    if (entry := named | {"means": request["means"]}) not in file.part(section):
        await file.change(file.with_item(section, "", entry), section)
    return request.go("meanings", r=request.resident.id, saved=1)


async def teach_file(request: PageRequest) -> web.Response:
    """The body is the file. It is read in another process, and not kept."""
    resident, name = request.resident, PurePosixPath(request["file"].replace("\\", "/")).name[-120:]
    if not name.strip(". ") or not name.isprintable():
        raise HubError(phrase("Choose a file."))
    data, content = request.backend.settings.data_dir, await request.uploaded()
    skipped = await request.backend.compute(
        _teach, data, resident.id, resident.rules, name, content, request["subject"]
    )
    request.tell(Journalled(LabelKept(name, origin=name, by=request.author)))
    return request.go("meanings", r=resident.id, taught=name, skipped=" ".join(skipped)[:1500] or None)


def _meanings(data: Path, resident: str, rules: Rules, live: tuple[str, ...], since: float) -> meanings.Meanings:
    with closing(Store(data)) as store, closing(History(data)) as history:
        taught, words = store.labels.taught(resident, since), lexicon(store.labels.of(resident), rules)
        return meanings.of(taught, words, history.sample(resident, ORDINARY_WINDOWS, since)[0], rules, frozenset(live))


def _teach(data: Path, resident: str, rules: Rules, name: str, content: bytes, subject: str) -> list[str]:
    """Returns what was skipped."""
    from insension_hub.annotations import reading

    skipped = BufferingHandler(100)
    with tempfile.TemporaryDirectory(prefix="export-", dir=data) as folder, closing(Store(data)) as store:
        (path := Path(folder, name)).write_bytes(content)
        logging.getLogger().addHandler(skipped)
        try:
            read = reading.read(path, resident, rules, subject or None)
        except HubError as error:
            raise HubError(str(error).replace(f"{folder}/", "")) from None
        finally:
            logging.getLogger().removeHandler(skipped)
        said = {each.word: each.means for each in store.labels.of(resident) if each.means and not each.sign}
        store.labels.keep(resident, read.placed(said), replacing=name)
    return [*(record.getMessage().replace(f"{folder}/", "") for record in skipped.buffer), *sorted(read.skipped)]
