"""Rows of cells from a CSV file or a spreadsheet, however it was saved."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from insension_hub.errors import HubError
from insension_hub.messages.words import number, word

MAX_BYTES = 500 * 1024 * 1024
ALWAYS_BYTES, MOST_PACKING = 50 * 1024 * 1024, 50
"""No real table shrinks to less than a fiftieth."""
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEADER_WITHIN = 200

Row = tuple[int, list[str]]
"""A row's line number and its cells."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: Iterator[Row]

    @cached_property
    def keys(self) -> list[str]:
        return [word(cell) for cell in self.header]

    def error(self, line: int, text: str) -> HubError:
        return HubError(f"{self.path}:{line}: {text}")


def find(path: Path, is_header: Callable[[list[str]], bool], *, headless: bool = False) -> Sheet | None:
    """The table whose header passes the test, whatever its separator and whatever stands above it.

    With `headless`, that first row is also the first of the data.
    """
    for rows in _readings(path):
        for line, cells in islice(rows, _HEADER_WITHIN):
            if is_header([word(cell) for cell in cells]):
                header = [cell.strip() for cell in cells]
                return Sheet(path, header, _below(header, [(line, cells)] if headless else [], rows))
    return None


def decimal(cell: str) -> float:
    """A number with a decimal point or a decimal comma."""
    if (value := number(cell)) is None:
        raise ValueError(cell)
    return value


def seconds(cell: str) -> float:
    """`83.5`, `1:23.5` or `00:01:23,500`."""
    if not re.fullmatch(r"\d{1,12}(:\d\d){0,2}([.,]\d+)?|\d([.,]\d+)?[eE][+-]0\d", cell.strip()):
        raise ValueError(f"{cell!r} is not a time. Write it like 83.5 or 00:01:23.500")
    return float(sum(decimal(part) * 60**place for place, part in enumerate(reversed(cell.strip().split(":")))))


def _below(header: list[str], first: list[Row], rows: Iterator[Row]) -> Iterator[Row]:
    yield from first
    for line, cells in rows:
        if any(map(str.strip, cells)) and (first or cells != header):
            yield line, cells + [""] * (len(header) - len(cells))


def _readings(path: Path) -> Iterator[Iterator[Row]]:
    most = min(MAX_BYTES, ALWAYS_BYTES + MOST_PACKING * path.stat().st_size)
    too_large = HubError(f"{path}: larger than {most // 2**20} MB unpacked. Unpack it and split it")
    try:
        if path.suffix.lower() in SPREADSHEETS:
            if zipfile.is_zipfile(path) and sum(part.file_size for part in zipfile.ZipFile(path).infolist()) > most:
                raise too_large
            book = CalamineWorkbook.from_path(path)
            for name in book.sheet_names:
                yield _sheet_rows(book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods"))
            return
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            raw = file.read(most + 1)
    except (CalamineError, zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise HubError(f"{path}: cannot be read ({error}). Save it again as CSV or xlsx") from None
    if len(raw) > most:
        raise too_large
    if (text := from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()) is None:
        raise HubError(f"{path}: this is not a text file. Save it as CSV in UTF-8")
    for separator in ",\t;|":
        yield _csv_rows(path, io.TextIOWrapper(io.BytesIO(raw), text.encoding, newline=""), separator)


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A cell that is merged downwards, such as one label for several episodes, stands in each of its rows."""
    merged = sorted(sheet.merged_cell_ranges or (), reverse=True)
    first_column = sheet.start[1] if sheet.start else 0
    held: dict[int, tuple[int, str]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = [_cell(value) for value in values]
        while merged and merged[-1][0][0] <= row:
            (_, column), (last_row, _) = merged.pop()
            if 0 <= (place := column - first_column) < len(cells):
                held[place] = (last_row, cells[place])
        for place, (last_row, cell) in held.items():
            cells[place] = cell if row <= last_row else cells[place]
        yield row + 1, cells


def _csv_rows(path: Path, file: io.TextIOWrapper, separator: str) -> Iterator[Row]:
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if reader.line_num == 1 and cells:
                cells[0] = cells[0].removeprefix("\ufeff").strip('"')
            yield reader.line_num, cells
    except csv.Error as error:
        raise HubError(f"{path}:{reader.line_num}: {error}. Check that every quote is closed") from None


def _cell(value: object) -> str:
    return str(int(value)) if isinstance(value, float | bool) and float(value).is_integer() else str(value)
