"""Tables of episodes: `person`, `episode`, `label`, optionally `session` and `t`, and numeric inputs."""

import logging
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec import Struct

from insension_hub.annotations import sheets, trackers
from insension_hub.annotations.sheets import Row, Sheet
from insension_hub.errors import HubError
from insension_hub.messages.wire import LARGEST_VALUE, MAX_NAMES
from insension_hub.messages.words import DAY, PRESENT, word
from insension_hub.signals.clips import STEP_S, Clip, Floats, Track

SOURCE = "table"
_NAMING = ("person", "session", "episode", "label")
_REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments")
_BLANK = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_SWITCHES = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_ROWS_AT_ONCE = 2000

log = logging.getLogger(__name__)


class TableEpisode(Struct, frozen=True):
    person: str
    session: str
    name: str
    label: str
    """Empty where the table gives none."""
    clip: Clip


def find(path: Path) -> Sheet | None:
    return sheets.find(path, lambda keys: "episode" in keys and ("person" in keys or "label" in keys))


def read(path: Path, *, labelled: bool) -> list[TableEpisode]:
    if (sheet := find(path)) is None:
        raise HubError(f"{path}:1: found no header with the columns `person` and `episode`. Add it")
    return episodes(sheet, labelled=labelled)


def episodes(sheet: Sheet, *, labelled: bool) -> list[TableEpisode]:
    keys = trackers.names(sheet)
    if twice := [key for place, key in enumerate(keys[: 2 * MAX_NAMES]) if key and key in keys[:place]]:
        raise sheet.error(1, f"there are two columns named `{twice[0]}`. Rename or remove one")
    if labelled and "label" not in keys:
        raise sheet.error(1, "there is no `label` column to learn from. Add it")
    clock = next((key for key in trackers.TIMES if key in keys), "t")
    measured = [key for key in keys if key not in (*_NAMING, *trackers.TIMES, "")]
    skipped = [key for key in measured if key in _REMARKS or trackers.is_bookkeeping(key, sheet.keys)]
    if skipped:
        log.warning("%s: nothing is learned from the columns %s", sheet.path, ", ".join(skipped[:10]))
    proof = [key for key in (trackers.SUCCESS, *trackers.SURENESS) if key in skipped]
    left_out = {*skipped}
    names = (*(key for key in measured if key not in left_out), *(key for key in (clock,) if key in keys), *proof)
    numeric = list(map({key: place for place, key in enumerate(keys)}.__getitem__, names))
    if not 0 < len(measured) - len(skipped) <= MAX_NAMES:
        raise sheet.error(1, f"expected 1 to {MAX_NAMES} columns of numbers after `person`, `episode` and `label`")
    naming = [keys.index(key) if key in keys else None for key in _NAMING]
    rows: dict[tuple[str, ...], list[int]] = {}
    labels: dict[tuple[str, ...], str] = {}
    blocks, count = [], 0
    while batch := list(islice(sheet.rows, _ROWS_AT_ONCE)):
        blocks.append(_numbers(sheet, batch, numeric))
        for line, cells in batch:
            *identity, label = ("" if place is None else cells[place].strip() for place in naming)
            if not identity[2] or (naming[0] is not None and not identity[0]):
                raise sheet.error(line, "every row needs its `person` and `episode`. Fill them in, or remove the row")
            key, label = tuple(identity), word(label)
            if label and labels.setdefault(key, label) != label:
                raise sheet.error(line, f"the episode {key[2]!r} is both {labels[key]} and {label}. Split it in two")
            rows.setdefault(key, []).append(count)
            count += 1
    if not rows or (labelled and not labels):
        raise sheet.error(1, f"there are no {'labelled ' * labelled}rows below the header")
    values = np.concatenate(blocks)
    inputs = list(range(len(measured) - len(skipped)))
    times = values[:, names.index(clock)].copy() if clock in names else np.full(len(values), np.nan)
    # A tracker writes zeros for a frame in which it found no face.
    values[~(values[:, len(names) - len(proof) :] >= PRESENT).all(axis=1)] = np.nan
    table, names = values[:, inputs].astype(np.float32), tuple(names[place] for place in inputs)
    return [
        TableEpisode(key[0], key[1], key[2], labels.get(key, ""), _clip(sheet, key[2], names, times[own], table[own]))
        for key, own in rows.items()
    ]


def _numbers(sheet: Sheet, batch: list[Row], columns: list[int]) -> Floats:
    width = len(sheet.header)
    if long := next((line for line, cells in batch if len(cells) > width and any(cells[width:])), None):
        raise sheet.error(long, "has more cells than the header. Put numbers with a decimal comma in quotes")
    cells = [[row[place] for place in columns] for _, row in batch]
    try:
        values = np.array(cells, float)
        if not (np.abs(values) > LARGEST_VALUE).any():
            return values
    except ValueError:
        pass
    return np.array([[_number(sheet, line, place, row[place]) for place in columns] for line, row in batch])


def _number(sheet: Sheet, line: int, column: int, cell: str) -> float:
    text = cell.strip().lower()
    if text in _BLANK:
        return np.nan
    try:
        value = _SWITCHES[text] if text in _SWITCHES else sheets.seconds(text) if ":" in text else sheets.decimal(text)
    except ValueError:
        value = np.inf
    if abs(value) > LARGEST_VALUE:
        raise sheet.error(
            line, f"{cell!r} under `{sheet.header[column]}` is not a number. Mend it, or remove the column"
        )
    return value


def _clip(sheet: Sheet, episode: str, names: tuple[str, ...], times: Floats, values: np.ndarray) -> Clip:
    """With no `t`, rows are taken to be a tenth of a second apart. A row that lacks it lies between its neighbours."""
    rows, timed = np.arange(len(times)), ~np.isnan(times)
    times = np.asarray(np.interp(rows, rows[timed], times[timed]) if timed.sum() > 1 else rows * STEP_S)
    order = times.argsort(kind="stable")
    times = times[order] - times[order[0]]
    if times[-1] > DAY:
        raise HubError(f"{sheet.path}: the episode {episode!r} lasts more than a day. `t` must be in seconds")
    step = times[-1] / (len(times) - 1) if times[-1] else STEP_S
    return Clip(0.0, float(times[-1] + step), (Track(SOURCE, names, times, values[order]),))
