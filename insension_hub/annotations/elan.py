"""ELAN's own `.eaf` files."""

import logging
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from msgspec import Struct

from insension_hub.errors import HubError

MAX_BYTES = 50 * 1024 * 1024
MAX_DEPTH = 32

log = logging.getLogger(__name__)


class Annotation(Struct, frozen=True):
    tier: str
    start: float
    end: float
    value: str
    session: str = ""
    """Which recording it belongs to, where one file holds several."""
    subject: str = ""


def read(path: Path) -> list[Annotation]:
    """An annotation on a reference tier takes the span of the one that it refers to."""
    root = _document(path)
    try:
        slots = {slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
        aligned = {
            a.attrib["ANNOTATION_ID"]: (a.attrib["TIME_SLOT_REF1"], a.attrib["TIME_SLOT_REF2"])
            for a in root.iter("ALIGNABLE_ANNOTATION")
        }
        times = _times({slot: int(ms) / 1000 for slot, ms in slots.items() if ms}, list(slots), list(aligned.values()))
        spans = {name: (times[first], times[last]) for name, (first, last) in aligned.items()}
        parents = {a.attrib["ANNOTATION_ID"]: a.attrib["ANNOTATION_REF"] for a in root.iter("REF_ANNOTATION")}
        found = []
        for tier in root.iter("TIER"):
            for each in tier.iterfind("ANNOTATION/*"):
                chain = [each.attrib["ANNOTATION_ID"]]
                while chain[-1] not in spans:
                    chain.append(parents.pop(chain[-1]))
                spans |= dict.fromkeys(chain, spans[chain[-1]])
                found.append(
                    Annotation(
                        tier.attrib["TIER_ID"], *spans[chain[0]], (each.findtext("ANNOTATION_VALUE") or "").strip()
                    )
                )
    except (KeyError, ValueError) as error:
        raise HubError(
            f"{path}: an annotation or time is missing or broken ({error}). Open and save it in ELAN"
        ) from None
    return found


def linked_media(path: Path) -> list[tuple[Path, float]]:
    """The recordings that a file links to and that exist, each with the second in it at which annotations begin."""
    found = []
    for media in _document(path).iter("MEDIA_DESCRIPTOR"):
        urls = (unquote(urlsplit(media.get(key, "")).path) for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL"))
        places = [place for url in urls if url for place in (path.parent / url, path.parent / Path(url).name)]
        if file := next((place for place in places if place.is_file()), None):
            origin = media.get("TIME_ORIGIN", "0")
            found.append((file, int(origin) / 1000 if origin.isdigit() else 0.0))
        elif places:
            log.warning("%s: its recording %s is missing, so the hub cannot watch it", path, places[0].name)
    return found


def _document(path: Path) -> ElementTree.Element:
    if path.stat().st_size > MAX_BYTES:
        raise HubError(f"{path}: larger than {MAX_BYTES // 2**20} MB. Split it in ELAN")
    root: ElementTree.Element
    depth = 0
    try:
        for event, root in ElementTree.iterparse(path, ("start", "end")):  # noqa: B007
            if (depth := depth + (1 if event == "start" else -1)) > MAX_DEPTH:
                raise HubError(f"{path}:1: nested more than {MAX_DEPTH} levels deep. Open and save it in ELAN")
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        line = getattr(error, "position", (1,))[0]
        raise HubError(f"{path}:{line}: not valid XML ({error}). Open and save it in ELAN") from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise HubError(f"{path}:1: this is not an ELAN file. Give the .eaf file that ELAN saves")
    return root


def _times(known: dict[str, float], order: list[str], spans: list[tuple[str, str]]) -> dict[str, float]:
    """Slots with no time are spread evenly along their chain of annotations, as ELAN shows them."""
    following: dict[str, str] = {}
    for first, last in spans:
        if first not in known:
            following.setdefault(first, last)
    for first, last in spans:
        chain = [last]
        while first in known and chain[-1] not in known and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if first in known and chain[-1] in known:
            step = (known[chain[-1]] - known[first]) / len(chain)
            known |= {slot: known[first] + step * place for place, slot in enumerate(chain[:-1], 1)}
    latest = 0.0
    for slot in order:
        latest = known.setdefault(slot, latest)
    return known
