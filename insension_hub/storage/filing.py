"""Carrying out what a core asks about labels, for the daemon and `replay` alike. The results are effects."""

from insension_hub.messages.effects import PREFIX, Effect, Publish, Warn
from insension_hub.messages.journal import LabelKept, LabelRetracted
from insension_hub.messages.teaching import Label, Placing, Refit, Retraction
from insension_hub.recognition.learning import Taught, unplaced_words
from insension_hub.rules.resident import Rules
from insension_hub.storage.history import History
from insension_hub.storage.labels import Labels

Filed = Label | Retraction | Placing


def file(resident: str, effect: Filed, rules: Rules, labels: Labels, history: History) -> list[Effect]:
    if isinstance(effect, Label):
        return _keep(resident, effect, rules, labels, history)
    if isinstance(effect, Placing):
        if labels.place(resident, effect.word, effect.means):
            return [Refit()]
        return [Warn(f"{resident}: no label has the word `{effect.word}`")]
    if not (gone := labels.retract(resident, effect.id)):
        return [Warn(f"{resident}: there is no label {effect.id!r} to retract")]
    named = gone[0].id if gone[0].origin != effect.id else effect.id
    return [LabelRetracted(named, by=effect.by), receipt(resident, gone[0], "retracted"), Refit()]


def receipt(resident: str, label: Label, status: str, **more: object) -> Publish:
    said = {"sign": label.word} if label.sign else {"label": label.word} if label.certain else {"hint": label.odds}
    span = {"from": round(label.start, 2), "to": round(label.end, 2)}
    return Publish(f"{PREFIX}/{resident}/taught", {"id": label.id, "status": status, **said, **span, **more})


def _keep(resident: str, label: Label, rules: Rules, labels: Labels, history: History) -> list[Effect]:
    if (clip := history.clip(resident, label.start, label.end)).empty:
        why = f"did not learn `{label.word}`, as no signals were kept for that time. Check `from` and `to`"
        return [Warn(f"{resident}: {why}"), receipt(resident, label, "failed")]
    labels.keep(resident, [Taught(label, clip)])
    kept: list[Effect] = [LabelKept(label.id, label.word, label.origin, label.start, label.end, by=label.by), Refit()]
    if unplaced_words([label], rules) and (new := {*label.odds} & {*unplaced_words(labels.of(resident), rules)}):
        warning = Warn(f"{resident}: `{min(new)}` teaches nothing until `means` says which state it stands under")
        return [*kept, warning, receipt(resident, label, "kept", needs="means")]
    return [*kept, receipt(resident, label, "kept")]
