"""Teaching her sounds after the fact: from those of last night, or from a carer's own recording."""

import asyncio
import secrets
import sys
from collections.abc import Iterable

from aiohttp import web
from msgspec import structs

from insension_hub.errors import HubError
from insension_hub.messages import journal, vocabulary, wire
from insension_hub.messages.events import Journalled, SaveHistory
from insension_hub.messages.phrases import phrase
from insension_hub.messages.teaching import Label, Teach
from insension_hub.messages.words import HOUR, MINUTE, number
from insension_hub.recognition.learning import Taught, lexicon
from insension_hub.recognition.sound_groups import MOST_EXAMPLES, Group, grouped, sounds_in
from insension_hub.storage import frames
from insension_hub.storage.history import History
from insension_hub.storage.store import Store
from insension_hub.web.request import PageRequest
from insension_hub.web.teaching import what_is_said

LOOKS_BACK_S = 18 * HOUR
MOST_SHOWN, MOST_TIMES = 12, 6
FAINTER_DB = 15.0
LISTENING_S = 2 * MINUTE


async def show(request: PageRequest) -> web.Response:
    resident, wall = request.resident, request.wall

    def read(store: Store, history: History) -> tuple[list[Label], list[Group]]:
        chunks = history.chunks(resident.id, wall - LOOKS_BACK_S, wall)
        return store.labels.of(resident.id), grouped(sound for chunk in chunks for sound in sounds_in(chunk))

    request.tell(SaveHistory())
    await request.backend.settled()
    labels, groups = await request.read(read)
    recent = [label for label in labels if label.end > wall - LOOKS_BACK_S and label.origin == "carer"]
    return request.page(
        "sounds",
        resident=resident,
        groups=[(group, _times(group), _named(group, recent)) for group in groups[:MOST_SHOWN]],
        more=max(0, len(groups) - MOST_SHOWN),
        words=list(lexicon(labels, resident.rules)),
        signs=sorted({label.word for label in labels if label.sign} - {vocabulary.NOT_HERS}),
        recordings={label.origin: label for label in labels if label.origin.startswith("recording ")},
    )


async def name_group(request: PageRequest) -> web.Response:
    """Each example's id comes from its time, so a second tap, or another name, replaces the first."""
    said, ids = what_is_said(request), []
    times = [number(text) for text in request["spans"].split()][: 2 * MOST_EXAMPLES]
    for start, end in zip(times[::2], times[1::2], strict=False):
        ids.append(f"sound-{round(start or 0)}")
        request.tell(_teaching(said | {"from": start, "to": end, "id": ids[-1]}, request.wall))
    await request.backend.settled()
    kept = await request.read(lambda store, _: store.labels.of(request.resident.id))
    if not any(label.id in ids for label in kept):
        raise HubError(phrase("The hub saw nothing at that time, so there is nothing to learn from."))
    return request.go("sounds", r=request.resident.id)


async def teach_recording(request: PageRequest) -> web.Response:
    """The body is the recording. It goes through memory to a process that gives back numbers alone."""
    said = _teaching(what_is_said(request), request.wall)
    heard = frames.unpack(await _listen_to(await request.uploaded()))
    sounds = list(sounds_in(heard))
    if not sounds:
        raise HubError(phrase("No sound stands out in this recording, so there is nothing to learn from."))
    loudest, origin = max(sound.loudness for sound in sounds), f"recording {secrets.token_hex(4)}"
    label = Label("", 0, 0, said.odds, said.means, said.sign, said.by, origin, origin, request.wall)
    taught = [
        Taught(
            structs.replace(label, id=f"{origin}#{n}", start=each.start, end=each.end), heard.cut(each.start, each.end)
        )
        for n, each in enumerate(Group([each for each in sounds if each.loudness > loudest - FAINTER_DB]).examples)
    ]
    await request.read(lambda store, _: store.labels.keep(request.resident.id, taught))
    request.tell(Journalled(journal.LabelKept(origin, label.word, origin, by=said.by)))
    return request.go("sounds", r=request.resident.id)


async def _listen_to(recording: bytes) -> bytes:
    pipe = asyncio.subprocess.PIPE
    command = (sys.executable, "-m", "insension_hub.perception.recording")
    listener = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    try:
        signals, _ = await asyncio.wait_for(listener.communicate(recording), LISTENING_S)
    except TimeoutError:
        listener.kill()
        signals = b""
    if not signals:
        raise HubError(phrase("The hub could not listen to this file. Choose a sound or video recording."))
    return signals


def _teaching(said: dict[str, object], wall: float) -> Teach:
    event = wire.parse("feedback", said, wall, lambda _: None)
    assert isinstance(event, Teach)
    return event


def _times(group: Group) -> list[float]:
    """When each spell of it began."""
    ends = [-float("inf"), *(sound.end for sound in group.sounds)]
    spells = [sound.start for sound, last in zip(group.sounds, ends, strict=False) if sound.start - last > 5 * MINUTE]
    return spells[-MOST_TIMES:]


def _named(group: Group, labels: Iterable[Label]) -> str | None:
    starts = {round(sound.start) for sound in group.sounds}
    return next((label.word for label in reversed(list(labels)) if round(label.start) in starts), None)
