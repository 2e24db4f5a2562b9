"""The columns that OpenFace and py-feat save beside what they measured."""

from collections import Counter

from insension_hub.annotations.sheets import Sheet

TIMES = ("t", "timestamp", "approx_time", "seconds", "time_s", "time_(s)")
_COUNTERS = ("frame", "frame_number", "frame_no", "index", "unnamed:_0", "time", "time_ms", "time_(ms)")
SUCCESS, SURENESS = "success", ("confidence", "facescore")
_BOOKKEEPING = ("frame", "face_id", "face", "input", "identity", "frameheight", "framewidth", SUCCESS, *SURENESS)


def is_theirs(keys: list[str]) -> bool:
    return "facescore" in keys or {SUCCESS, "confidence"} <= {*keys}


def is_bookkeeping(key: str, keys: list[str]) -> bool:
    """A counter would teach the model when in the recording each label was given."""
    return key in _COUNTERS or (is_theirs(keys) and (key in _BOOKKEEPING or key.startswith("identity_")))


def names(sheet: Sheet) -> list[str]:
    """OpenFace calls a landmark `x_0` in the picture and `X_0` in space."""
    counts = Counter(sheet.keys)
    return [
        f"{key}_3d" if counts[key] == 2 and written[:2] in ("X_", "Y_", "Z_") else key
        for key, written in zip(sheet.keys, sheet.header, strict=True)
    ]
