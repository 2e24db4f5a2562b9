"""A period as CSV, with a row for each episode, note and gap."""

import csv
import io
from datetime import datetime, tzinfo

from insension_hub.messages.words import as_text
from insension_hub.reports.period import GAPS, Period

COLUMNS = ("kind", "what", "start", "end", "seconds", "signs", "tried", "answered_by", "was", "text", "by")


def written(period: Period, zone: tzinfo | None) -> str:
    def local(wall: float | None) -> str:
        return "" if wall is None else datetime.fromtimestamp(wall).astimezone(zone).isoformat(" ", "seconds")

    out = io.StringIO()
    rows = csv.writer(out)
    rows.writerow(COLUMNS)
    for each in period.of_kind("episode", "note", *GAPS):
        what = {"note": each.name, "episode": "urgent" if each.alert_kind == "urgent" else "displeasure"}
        cells = (
            "gap" if each.kind in GAPS else each.kind,
            "false_alarm" if each.is_false_alarm else what.get(each.kind, each.kind),
            local(each.at),
            local(each.until),
            "" if each.lasted is None else str(round(each.lasted)),
            " ".join(each.signs),
            "; ".join(tried.response for tried in each.tried if not (tried.failed or tried.was_refused)),
            "; ".join(dict.fromkeys(reply.by for reply in each.answers)),
            each.was,
            each.text,
            each.by,
        )
        rows.writerow(map(as_text, cells))
    return out.getvalue()
