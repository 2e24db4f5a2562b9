"""Annotations as tables: ELAN's and BORIS's exports, and any table with a start and an end."""

import logging
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from insension_hub.annotations import sheets
from insension_hub.annotations.elan import Annotation
from insension_hub.annotations.sheets import Sheet
from insension_hub.errors import HubError

_START = re.compile(r"(begin|start|onset)(_.*)?")
_END = re.compile(r"(end|stop|offset)(_.*)?")
_NO_TIER = re.compile(r"(begin|start|onset|end|stop|offset|duration|file)(_.*)?|")
_TIME = re.compile(r"\d+(:\d\d){0,2}([.,]\d+)?")
_KNOWN_TIMES = [re.compile(rf"[a-z]+{rest}") for rest in (r"_\(s\)", r"_time_(hh|ss|msec).*", "", "_time")]
_TYPE = ("status", "behavior_type")

log = logging.getLogger(__name__)


def read(path: Path) -> list[Annotation]:
    for test, reader, headless in ((_has_header, _with_header, False), (_is_elan_row, _elan_rows, True)):
        if sheet := sheets.find(path, test, headless=headless):
            return list(reader(sheet))
    raise HubError(
        f"{path}:1: found no annotations. Give an ELAN file, an ELAN or BORIS export, "
        "a table with the columns tier, start, end and value, or one with person, episode and label"
    )


def _has_header(keys: list[str]) -> bool:
    return {"time", "behavior"} <= set(keys) or (any(map(_START.fullmatch, keys)) and any(map(_END.fullmatch, keys)))


def _with_header(sheet: Sheet) -> Iterator[Annotation]:
    keys = sheet.keys
    if not any(map(_START.fullmatch, keys)):
        yield from _boris_events(sheet)
        return
    start, end = (_column(keys, pattern) for pattern in (_START, _END))
    value = next((key for key in ("behavior", "value", "annotation") if key in keys), None)
    for line, cells in _without_totals(sheet):
        row = dict(zip(keys, map(str.strip, cells), strict=False))
        span = (_time(sheet, line, keys[start], cells[start]), _time(sheet, line, keys[end], cells[end]))
        if span[1] < span[0]:
            raise sheet.error(line, "ends before it starts. Swap the two times")
        if value == "behavior":
            yield _boris(row, *span)
        elif value:
            yield Annotation(row.get("tier", value), *span, row[value], row.get("file", ""))
        else:
            # ELAN's export with a column for each tier. Columns to the left of the times are the researcher's own.
            tiers = (place for place in range(start, len(keys)) if not _NO_TIER.fullmatch(keys[place]))
            session = row.get("file") or row.get("clip_name", "")
            yield from (
                Annotation(sheet.header[p], *span, cells[p].strip(), session) for p in tiers if cells[p].strip()
            )


def _column(keys: list[str], pattern: re.Pattern[str]) -> int:
    """The names that BORIS and ELAN give win over a researcher's own, like `Start time` or `Start date`."""
    places = (place for place, key in enumerate(keys) if pattern.fullmatch(key))
    return min(places, key=lambda place: [not known.fullmatch(keys[place]) for known in _KNOWN_TIMES])


def _without_totals(sheet: Sheet) -> Iterator[sheets.Row]:
    for line, cells in sheet.rows:
        if cells[0].strip().lower() == "total":
            log.warning("%s:%s: skipped the row of totals", sheet.path, line)
        else:
            yield line, cells


def _time(sheet: Sheet, line: int, key: str, cell: str) -> float:
    try:
        return sheets.seconds(cell) / (1000 if re.search(r"_\(?ms(ec)?\)?$", key) and "ss" not in key else 1)
    except ValueError as error:
        raise sheet.error(line, str(error)) from None


def _boris(row: dict[str, str], start: float, end: float) -> Annotation:
    subject = row.get("subject", "")
    named = "" if subject.lower() == "no focal subject" else subject
    return Annotation(subject or "No focal subject", start, end, row["behavior"], row.get("observation_id", ""), named)


def _boris_events(sheet: Sheet) -> Iterator[Annotation]:
    """A row for each start and each stop. A behaviour that never stops lasts to the last row."""
    begun: dict[Annotation, tuple[dict[str, str], float]] = {}
    at = 0.0
    for line, cells in sheet.rows:
        row = dict(zip(sheet.keys, map(str.strip, cells), strict=False))
        at, status = (
            _time(sheet, line, "time", row["time"]),
            next((row[key].upper() for key in _TYPE if key in row), ""),
        )
        what = _boris(row, 0, 0)
        if status == "START":
            begun.setdefault(what, (row, at))
        elif status != "STOP":
            yield _boris(row, at, at)
        elif what in begun:
            yield _boris(row, begun.pop(what)[1], at)
        else:
            raise sheet.error(line, f"`{what.value}` stops but never started. Mend the pair in BORIS")
    yield from (_boris(row, start, at) for row, start in begun.values())


def _is_elan_row(cells: list[str]) -> bool:
    return len(cells) >= 4 and not _TIME.fullmatch(cells[0]) and sum(bool(_TIME.fullmatch(c)) for c in cells[1:-1]) >= 2


def _elan_rows(sheet: Sheet) -> Iterator[Annotation]:
    """ELAN's plain export: the tier, the participant, each time in one or more spellings, and the value.

    Empty cells may pad any row, and the participant may be a number, so each row is read by itself.
    """
    for line, cells in _without_totals(sheet):
        tier, *filled = [cell.strip() for cell in cells[:1]] + [cell.strip() for cell in cells[1:] if cell.strip()]
        if (found := _elan_times(sheet, line, filled)) is None:
            raise sheet.error(line, "has no start with an end after it. Export it again from ELAN")
        start, end, rest = found
        yield Annotation(tier, start, end, next(iter(rest), ""))


def _elan_times(sheet: Sheet, line: int, cells: list[str]) -> tuple[float, float, list[str]] | None:
    """The start, the end and the cells after the times. A duration that fits tells the times from other numbers."""
    first = next((place for place, cell in enumerate(cells) if _TIME.fullmatch(cell)), len(cells))
    last = next((place for place in range(first, len(cells)) if not _TIME.fullmatch(cells[place])), len(cells))
    readings = []
    for parts, skipped, spellings in product((3, 2), (0, 1), (3, 2, 1)):
        after = first + skipped + parts * spellings
        if not last - 1 <= after <= last or (after < last < len(cells)) or (skipped and not cells[first].isdigit()):
            continue
        written = cells[first + skipped : after]
        times = [_time(sheet, line, "begin_msec" if cell.isdigit() else "begin", cell) for cell in written]
        start, end, *lasted = times[::spellings]
        agree = all(abs(time - times[place - place % spellings]) < 0.05 for place, time in enumerate(times))
        if agree and start <= end and all(abs(each - (end - start)) < 0.05 for each in lasted):
            readings.append((parts, (start, end, cells[after:])))
    if len({found[:2] for parts, found in readings if parts == readings[0][0]}) > 1:
        raise sheet.error(line, "it is not clear which numbers are its times. Export it again with the duration")
    return readings[0][1] if readings else None
