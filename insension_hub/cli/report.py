import sys
import time
from contextlib import closing
from datetime import date
from typing import Annotated

import typer

from insension_hub.cli.common import OptionalConfig, find_resident, find_settings
from insension_hub.errors import HubError


def report(
    resident: Annotated[str, typer.Argument(metavar="ID", help="Her id: the name of her rules file.")],
    first: Annotated[str, typer.Option("--from", help="The first day, like 2027-01-01.", metavar="DATE")],
    last: Annotated[str, typer.Option("--to", help="The last day.", metavar="DATE")],
    as_csv: Annotated[bool, typer.Option("--csv", help="A row for each episode, note and gap.")] = False,
    config: OptionalConfig = None,
) -> None:
    """Print her report for a range of days, as one HTML file or as CSV."""
    from insension_hub.daemon.home_side import zone_of
    from insension_hub.reports import period, spreadsheet
    from insension_hub.storage.store import Store
    from insension_hub.web.report import as_one_file
    from insension_hub.web.wording import Plain

    settings = find_settings(config)
    resident, hers = find_resident(settings.rules_dir, resident)
    with closing(Store.if_there(settings.data_dir)) as store:
        zone = zone_of(settings, store.hub().time_zone)
        found = period.read(store, resident, _day("--from", first), _day("--to", last), zone, time.time(), hers.room)
    wording = Plain(settings.language or "en", zone)
    sys.stdout.buffer.write(
        (spreadsheet.written(found, zone) if as_csv else as_one_file(wording, hers.name, found)).encode()
    )


def _day(option: str, text: str) -> date:
    from pydantic import TypeAdapter, ValidationError

    from insension_hub.rules.values import Date

    try:
        return TypeAdapter(Date).validate_python(text)
    except ValidationError:
        raise HubError(f"{option}: {text!r} is not clearly one day. Write it like 2027-01-31") from None
