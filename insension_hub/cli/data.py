"""Looking after what is stored."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from insension_hub.cli.common import OptionalConfig, find_settings, warn
from insension_hub.errors import HubError

Id = Annotated[str, typer.Argument(metavar="ID", help="The name of her rules file, without .yaml.")]


def export(
    resident: Id, file: Annotated[Path, typer.Argument(help="The zip file to write.")], config: OptionalConfig = None
) -> None:
    """Write all that is held about one resident to a zip file."""
    from insension_hub.storage import portability

    settings = find_settings(config)
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(mode=0o600, exist_ok=False)
    try:
        with file.open("wb") as out:
            portability.export(settings.data_dir, settings.rules_dir, resident.lower(), out)
    except BaseException:
        file.unlink()
        raise
    print(f"Wrote {file}. It holds health data, so keep it safe")


def load(
    file: Annotated[Path, typer.Argument(help="A zip file from `export`.")], config: OptionalConfig = None
) -> None:
    """Add a resident from an export, with her rules and all that was learned."""
    from insension_hub.storage import portability

    settings = find_settings(config)
    resident = portability.load(settings.data_dir, settings.rules_dir, file)
    print(f"Imported {resident}. Enter camera logins again, and run `check --config` to test her devices and phones")


def remove(resident: Id, config: OptionalConfig = None) -> None:
    """Stop watching a resident. Her data are kept, and so are her rules, as _removed_ID.yaml."""
    _see_off(resident.lower(), "remove", config, confirmed=True)
    print(f"{resident.lower()} is no longer watched. To go on, give her rules file its old name again")


def erase(
    resident: Id, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False, config: OptionalConfig = None
) -> None:
    """Remove a resident for good: her rules, her data, her retained topics and her entities."""
    _see_off(resident.lower(), "erase", config, confirmed=yes)
    print(f"Erased {resident.lower()}. Backups and Home Assistant's own history are not the hub's to erase")


def _see_off(resident: str, way: Literal["erase", "remove"], config: Path | None, *, confirmed: bool) -> None:
    import asyncio

    from insension_hub.daemon import departures

    settings = find_settings(config)
    if not departures.is_held(settings, resident):
        raise HubError(f"Nothing is held about `{resident}`. Give the name of a rules file, without .yaml")
    if not confirmed:
        typer.confirm(f"Erase {resident} for good?", abort=True)
    asyncio.run(departures.from_outside(settings, resident, way, warn))


def diagnostics(config: OptionalConfig = None) -> None:
    """Print a report for a bug ticket, with no personal data or secrets."""
    import json

    from insension_hub.storage.diagnostics import report

    print(json.dumps(report(find_settings(config)), indent=2))


def backup(
    done: Annotated[bool, typer.Option("--done", help="Remove the copy again.")] = False, config: OptionalConfig = None
) -> None:
    """Make a consistent copy of the database in the data folder, for a backup of a running hub."""
    from insension_hub.storage import backups

    folder = find_settings(config).data_dir
    if done:
        backups.remove_copy(folder)
    else:
        backups.make_copy(folder)
