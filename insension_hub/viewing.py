"""A frozen view of a resident's core. Nothing outside the core reads it in any other way."""

from insension_hub.care import dependencies, limits, sight
from insension_hub.care.alert import Alert
from insension_hub.care.faults import TEST
from insension_hub.care.scene import Scene
from insension_hub.cases.reasoner import UNTREATED
from insension_hub.messages import views, vocabulary
from insension_hub.messages.views import ResidentView
from insension_hub.recognition.sounds import WithSounds
from insension_hub.resident import Resident
from insension_hub.rules.resident import Rules


def view_of(resident: Resident, now: float) -> ResidentView[Rules]:
    scene, state, rules = resident.scene, resident.state, resident.rules
    if scene is None or scene.rules is not rules:
        return ResidentView(resident.id, rules)
    offset, attention, recogniser = resident.locale.offset, state.attention, resident.observer.recogniser
    known = resident.room.sources[resident.id].known
    taught = {name: float(present) for name, present in recogniser.named_signs.items()}
    reported = (sign for source in known.values() for sign in source.signs)
    signs = tuple(dict.fromkeys((*recogniser.models.signs, *rules.reading_signs, *reported, *vocabulary.SIGNS)))
    lacking = {*dependencies.unreported(rules, known, recogniser.models.signs, {*signs})}
    return ResidentView(
        resident.id,
        rules,
        seems=resident.status.shown,
        watched=attention.watched_since is not None,
        recent_alerts=tuple(alert.id for alert in state.alerts.kept),
        is_out=state.sight.phase is sight.Phase.OUT,
        has_just_commented=resident.delight.has_just_commented(now),
        unobserved=scene.assessment.unobserved,
        armed=tuple(dependencies.armed_entries(scene)),
        paused_until=attention.paused_until and attention.paused_until + offset,
        chosen_situation=attention.chosen and (attention.chosen[0], attention.chosen[1] + offset),
        instruction=scene.assessment.instruction,
        alerts=tuple(_alert(alert, rules, offset) for alert in state.alerts.pressing()),
        runs=tuple(views.RunView(run.id, run.response, run.because, run.until + offset) for run in state.runs.active),
        responses=_responses(resident, scene),
        strengths=taught | resident.observer.signals.strengths(),
        inputs=resident.observer.signals.inputs(),
        known_signs=signs,
        live_signs=tuple(sign for sign in signs if sign not in lacking),
        unreported_signs=tuple(dependencies.unreported(rules, known, recogniser.models.signs, {*rules.signs})),
        sources=_sources(resident, scene, now),
        faults={cause: fault.message for cause, fault in state.faults.active.items()},
        room=_room(resident),
        learning=_learning(resident),
    )


def _alert(alert: Alert, rules: Rules, offset: float) -> views.AlertView:
    return views.AlertView(
        alert.id,
        alert.kind,
        alert.status,
        alert.message(rules.name),
        alert.raised_at + offset,
        alert.because,
        alert.instruction,
        alert.offer,
        alert.found_before,
        alert.answered_by,
        is_test=alert.subject.startswith(TEST),
    )


def _responses(resident: Resident, scene: Scene) -> dict[str, views.ResponseView]:
    runs, chooser = resident.state.runs, resident.chooser(scene)
    running = {run.key for run in runs.running}
    return {
        name: views.ResponseView(
            runs.records[key].never is not None,
            *resident.reasoner.record_of(key),
            held_off=None if key in running else chooser.refusal(name),
            never_runs=limits.why_never(scene, resident.rules.responses[name]),
        )
        for name, key in runs.keys.items()
    }


def _sources(resident: Resident, scene: Scene, now: float) -> dict[str, views.SourceView]:
    armed = dependencies.armed_entries(scene)
    return {
        name: views.SourceView(
            expected=scene.watched_since is not None and dependencies.is_expected(scene, name, source, armed),
            reporting=resident.observer.signals.is_reporting(name) and source.failed_at is None,
            silent_for=now - source.heard_at,
            advice=source.advice,
        )
        for name, source in resident.room.sources[resident.id].known.items()
    }


def _room(resident: Resident) -> views.RoomView:
    room, devices = resident.surroundings, resident.room.devices.states
    return views.RoomView(
        {name: views.ReadingView(fact.value, fact.temperature) for name, fact in room.readings.items()},
        tuple(room.named_people),
        room.others,
        tuple(room.objects),
        tuple(name for name in sorted(resident.rules.devices) if not (name in devices and devices[name].available)),
    )


def _learning(resident: Resident) -> views.LearningView:
    models = resident.observer.recogniser.models
    return views.LearningView(
        dict(models.lexicon),
        tuple(models.signs),
        dict(models.feelings.checked) if isinstance(models.feelings, WithSounds) else {},
        tuple(map(models.trust.counts, resident.rules.passport)),
        views.ResponseView(False, *resident.reasoner.record_of(UNTREATED)),
        tuple(resident.state.likes.in_words(resident.state.runs.keys)),
        models.spellings,
    )
