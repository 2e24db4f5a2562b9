"""Clips as bytes."""

import numpy as np
from msgspec import msgpack

from insension_hub.signals.clips import Clip, Track, merged

_Packed = tuple[float, float, str, list[tuple[str, tuple[str, ...], bytes, bytes]]]
_decoder = msgpack.Decoder(_Packed)


def pack(clip: Clip, precision: str) -> bytes:
    """`precision` is a numpy type: `<f2` for the history, `<f4` for labels."""
    largest = float(np.finfo(precision).max)
    tracks = [
        (
            t.source,
            t.names,
            (t.times - clip.start).astype("<f4").tobytes(),
            t.values.clip(-largest, largest).astype(precision).tobytes(),
        )
        for track in clip.tracks
        for t in _without_blanks(track)
    ]
    return msgpack.encode((float(clip.start), float(clip.end), precision, tracks))


def unpack(raw: bytes) -> Clip:
    start, end, precision, packed = _decoder.decode(raw)
    tracks = []
    for source, names, times, values in packed:
        at = start + np.frombuffer(times, "<f4").astype(float)
        tracks.append(
            Track(source, names, at, np.frombuffer(values, precision).astype(np.float32).reshape(len(at), len(names)))
        )
    return merged(start, end, tracks)


def _without_blanks(track: Track) -> list[Track]:
    """Frames that lack all that is ever missing, such as a quiet room's timbre, are kept apart and narrow."""
    missing = np.isnan(track.values)
    always = ~missing.any(axis=0)
    bare = missing[:, ~always].all(axis=1)
    if bare.all() or not bare.any():
        return [track]
    names = tuple(track.names[place] for place in np.flatnonzero(always))
    return [
        Track(track.source, track.names, track.times[~bare], track.values[~bare]),
        Track(track.source, names, track.times[bare], track.values[bare][:, always]),
    ]
