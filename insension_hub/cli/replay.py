import sys
from contextlib import closing
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated

import typer

from insension_hub.cli.common import warn
from insension_hub.errors import HubError

LONGEST_LINE = 64 * 1024 * 1024


def replay(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A recording, or - for standard input.")],
    rules: Annotated[Path, typer.Option(help="The folder of rules.", metavar="DIR")] = Path("rules"),
    start: Annotated[str | None, typer.Option(help="When t is 0. [default: noon today]", metavar="ISO")] = None,
    taught: Annotated[
        Path | None, typer.Option(help="Start from the labels in this data folder.", metavar="DIR")
    ] = None,
) -> None:
    """Run a recording in simulated time and print what the hub would publish."""
    from insension_hub.care.evidence import URGENT_FOR_S
    from insension_hub.messages.recording import Line, read_line, write_line
    from insension_hub.messages.wire import MAX_BYTES
    from insension_hub.rules import folder
    from insension_hub.simulation.replay import Replay
    from insension_hub.storage.store import Store

    began, found = _start(start), folder.load(rules)
    if not found.rules:
        raise HubError("\n".join(found.messages) or f"{rules}: there is no resident here. Add a file like mila.yaml")
    for message in found.messages:
        warn(message)
    out, number = sys.stdout.buffer, 0

    def write(line: Line) -> None:
        out.write(write_line(line))

    player = Replay(found.rules, began, write, lambda text: warn(f"{file.name}:{number}: {text}"))
    if taught:
        with closing(Store(taught)) as store:
            for resident in found.rules:
                player.teach(resident, store.labels.taught(resident))
    while raw := file.readline(LONGEST_LINE):
        number += 1
        if raw.isspace():
            continue
        try:
            line = read_line(raw)
        except HubError as error:
            raise HubError(f"{file.name}:{number}: {error}") from None
        if line.t < player.now - player.start - 1:
            player.household.warn(
                "`t` goes back, so such lines count as arriving late. Sort the file by `t`", player.now
            )
        if len(raw) > MAX_BYTES and line.topic:
            line.payload = raw
        player.play(line)
        if line.topic is None and line.entity is None:
            write(line)
            out.flush()
    # What the last message shows goes on for a moment, which is all that an urgent sign needs.
    player.advance(player.now + URGENT_FOR_S)
    raise typer.Exit(bool(found.errors) or player.has_crashed)


def _start(text: str | None) -> datetime:
    try:
        return datetime.fromisoformat(text) if text else datetime.combine(date.today(), time(12))  # noqa: DTZ011
    except ValueError:
        raise HubError(f"--start: {text!r} is not a date and time. Write it like 2027-01-31T20:30") from None
