import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from insension_hub.cli.common import (
    OptionalConfig,
    need_camera_extra,
    run_until_stopped,
    start_logging,
    warn,
)
from insension_hub.errors import HubError

if TYPE_CHECKING:
    from insension_hub.perception.decoding import Sound
    from insension_hub.perception.pictures import Picture, Zone


def watch(
    source: Annotated[
        str | None, typer.Argument(help="A file, a device, an address, or a name from the rules.")
    ] = None,
    config: OptionalConfig = None,
    resident: Annotated[str | None, typer.Option(help="Whose signals these are.", metavar="ID")] = None,
    zone: Annotated[str | None, typer.Option(help="Where she is, as shares of the picture.", metavar="L,T,R,B")] = None,
    overlay: Annotated[
        str | None, typer.Option(help="Draw what is seen into a video, or a window.", metavar="FILE|window")
    ] = None,
    sound: Annotated[bool, typer.Option(help="Listen too.")] = True,
    walks: Annotated[bool, typer.Option(help="She walks, so someone seen walking may be she.")] = False,
) -> None:
    """Turn a camera, video or sound into signals. Prints a recording or, with --config, publishes.

    With --config and no SOURCE, it runs the cameras and microphones in the rules that are marked `remote`, or all if
    none is.
    """
    need_camera_extra()
    from insension_hub.perception import model_files

    start_logging()
    if config and overlay:
        raise HubError("--overlay is for placing a camera, and publishes nothing. Leave out --config")
    if not (source or config):
        raise HubError("Give a SOURCE, like clip.mp4 or rtsp://camera/stream, or --config")
    model_files.fetch_on_first_use(warn)
    if config:
        _publish(config, source, resident, _zone(zone), sound=sound)
    else:
        with suppress(KeyboardInterrupt):
            _print(str(source), resident or "resident", _zone(zone), overlay, sound=sound, walks=walks)


def _zone(text: str | None) -> "Zone | None":
    if text is None:
        return None
    from insension_hub.rules.sources import check_zone
    from insension_hub.rules.values import fraction

    try:
        left, top, right, bottom = map(fraction, text.split(","))
        return check_zone((left, top, right, bottom))
    except ValueError:
        raise HubError(
            "--zone should be left, top, right and bottom, as shares of the picture, like 0,0.3,0.6,1"
        ) from None


def _publish(config: Path, source: str | None, resident: str | None, zone: "Zone | None", *, sound: bool) -> None:
    import asyncio
    import threading

    from pydantic import SecretStr

    from insension_hub.daemon import mqtt, watchers
    from insension_hub.rules import folder
    from insension_hub.rules.settings import load_settings
    from insension_hub.rules.sources import Camera
    from insension_hub.rules.values import suggest

    settings = load_settings(config)
    found = folder.load(settings.rules_dir) if settings.rules_dir.is_dir() or not resident else folder.Folder()
    for mistake in found.messages:
        warn(mistake)
    rules = {name: hers for name, hers in found.rules.items() if resident in (None, name)}
    if resident and found.rules and not rules:
        warn(f"{settings.rules_dir}: has no good rules for `{resident}`. {suggest(resident, found.rules)}")
    listed = watchers.jobs(settings, mqtt.address(settings), rules, lambda _: True)
    jobs = (
        [job for job in listed if job.name == source]
        if source
        else [job for job in listed if job.source.remote] or listed
    )
    if source and not jobs:
        from insension_hub.perception.publishing import publish

        if resident is None and len(rules) != 1:
            raise HubError(f"Say whose signals these are with --resident: {', '.join(rules)}")
        camera = Camera.model_construct(source=SecretStr(source), zone=zone, sound=sound)
        with suppress(KeyboardInterrupt):
            whose = resident or next(iter(rules))
            job = watchers.job(settings, mqtt.address(settings), whose, "camera", camera, rules.get(whose))
            publish([job], threading.Event())
        return
    if not jobs:
        raise HubError(f"{settings.rules_dir}: lists no `cameras` or `microphones`. Add them, or give a SOURCE")

    async def supervise() -> None:
        running = watchers.Watchers()
        running.keep(jobs)
        try:
            await asyncio.Event().wait()
        finally:
            await running.close()

    run_until_stopped(supervise())


def _print(source: str, resident: str, zone: "Zone | None", overlay: str | None, *, sound: bool, walks: bool) -> None:
    from insension_hub.messages.effects import PREFIX
    from insension_hub.messages.recording import Line, write_line
    from insension_hub.perception import overlay as drawing
    from insension_hub.perception.pictures import Picture
    from insension_hub.perception.senses import Senses, placement
    from insension_hub.perception.streams import is_file

    senses, latest = Senses("camera", "microphone", zone, walks=walks), 0.0
    for problem in filter(None, (*senses.problems, senses.deafness)):
        warn(str(problem))
    if overlay and is_file(source) and Path(overlay).resolve() == Path(source).resolve():
        raise HubError(f"--overlay would write over {source}. Give another name")
    with ExitStack() as stack:
        stack.callback(lambda: sys.stderr.writelines(f"{advice}\n" for advice in senses.advice()))
        screen = overlay and stack.enter_context(
            closing(drawing.Window() if overlay == drawing.WINDOW else drawing.Video(Path(overlay)))
        )
        for given in _given(source, sound=sound):
            latest = max(latest, given.t)
            for subtopic, payload in senses.sense(given):
                sys.stdout.buffer.write(write_line(Line(round(latest, 3), f"{PREFIX}/{resident}/{subtopic}", payload)))
            if not is_file(source):
                sys.stdout.buffer.flush()
            if screen and isinstance(given, Picture):
                advice = str(next(placement(given, senses.view), ""))
                screen.show(drawing.draw(given, senses.view, senses.signs, zone, advice), given.t)


def _given(source: str, *, sound: bool) -> Iterator["Picture | Sound"]:
    """A file as fast as it can be read, with a progress bar. Anything else live, for ever."""
    from insension_hub.messages.addresses import host_only
    from insension_hub.perception import streams
    from insension_hub.perception.live import Live
    from insension_hub.rules.sources import Camera

    if not streams.is_file(source):
        camera = Camera.model_validate(source)
        live = Live(host_only(source), lambda: streams.open_source(camera, pictures=True, sound=sound))
        live.allowed.set()
        while True:
            yield from live.next_due(1)
    with closing(streams.open_file(source, sound=sound)) as stream:
        hidden = not sys.stderr.isatty() or sys.stdout.isatty()
        with typer.progressbar(
            length=max(1, round(stream.seconds)), label=source, file=sys.stderr, hidden=hidden
        ) as bar:
            for given in stream:
                bar.update(max(0, round(given.t) - bar.pos))
                yield given
