"""One form of the rules: showing it, and checking and saving its answers."""

from hashlib import sha256
from typing import Any, NamedTuple

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages import vocabulary
from insension_hub.messages.phrases import Phrase, joined, phrase, phrase_of
from insension_hub.messages.words import spoken, word
from insension_hub.room import abilities
from insension_hub.rules import advice, document, folder
from insension_hub.rules.conditions import BUILT_IN
from insension_hub.rules.resident import Rules
from insension_hub.rules.responses import ACTIONS as DRIVEN
from insension_hub.web import health
from insension_hub.web.backend import Choices
from insension_hub.web.forms import answers, conditions, starts
from insension_hub.web.forms.questions import ACTIONS, NAME, Section
from insension_hub.web.forms.sections import SECTIONS
from insension_hub.web.request import PageRequest
from insension_hub.web.rules_file import GONE, TAKEN, RulesFile

_PREVIEWED = ("passport", "responses", "sensors", "reading_signs", "timing")
_SENSORS = (
    "sensor",
    "binary_sensor",
    "input_boolean",
    "input_select",
    "person",
    "media_player",
    "device_tracker",
    "input_number",
    "number",
    "calendar",
    "schedule",
    "switch",
)
_SAVE_AGAIN = phrase("To keep it, save again.")
_BACK = ("setup", "rota", "settings", "health", "meanings")


_PLAINLY = {
    ("cameras", "zone"): phrase("The zone's left edge must be left of its right one, and its top above its bottom."),
    ("limits", "temperature"): phrase("Give the lowest temperature first. Both must be between 5 and 35 °C."),
}


class Doubt(NamedTuple):
    text: Phrase
    fix: str | None = None


def section_of(request: PageRequest) -> Section:
    if request["section"] not in SECTIONS:
        raise HubError(GONE)
    return SECTIONS[request["section"]]


def way_back(request: PageRequest) -> str:
    return request["back"] if request["back"] in _BACK else "passport" if request["r"] else "settings"


async def edit(request: PageRequest) -> web.Response:
    file, section = RulesFile.asked_for(request), section_of(request)
    item = file.item(request["section"], request["key"]) | file.inherited(request["section"])
    fields = answers.fields_of(section, item) | ({NAME: spoken(request["key"])} if request["key"] else {})
    name = request.resident.rules.name if request["r"] else ""
    for key, start in starts.start(request["section"], request["start"]).items():
        fields[key] = request.say(start.id, name=name) if isinstance(start, Phrase) else start
    if request["start"] and fields.get("say"):
        fields["voice"] = next(iter((await request.backend.choices()).named("tts")), "")
    given = {key: request[key] for key in ("means", "user", "when", "name", "_itself_0") if request[key]}
    return await _form(request, file, item, fields | given)


async def save(request: PageRequest) -> web.Response:
    file, name = RulesFile.asked_for(request), request["section"]
    section = _asked(section_of(request), file)
    item = file.item(name, request["key"]) | (inherited := file.inherited(name))
    form = {key: str(value) for key, value in request.form.items()}
    english = {word(request.name_of(sign)): sign for sign in vocabulary.SIGNS}
    form |= {key: english.get(word(form[key]), form[key]) for key in _sign_fields(section, form)}
    choices = await request.backend.choices()
    try:
        answered = None if request["remove"] else _her_own(answers.answered(section, item, form), inherited)
        if answered == {} and section.shape != "single" and name not in ("situations", "about"):
            raise HubError(phrase("Nothing is filled in."))
        text = await file.rewritten(file.with_item(name, request["key"], answered, request[NAME]))
        meant = await file.meaning(text)
        _refuse_what_cannot_work(request, file, meant, choices)
    except HubError as error:
        return await _form(request, file, item, form, [Doubt(in_plain(error, section))])
    doubts = [doubt for resident, rules in meant.items() for doubt in _doubts(request, file, resident, rules, choices)]
    doubts = list({str(doubt.text): doubt for doubt in doubts}.values())
    if doubts and request["doubted"] != (mark := sha256(str(doubts).encode()).hexdigest()[:12]):
        again = phrase("To remove it all the same, press Remove again.") if request["remove"] else _SAVE_AGAIN
        return await _form(request, file, item, form | {"doubted": mark}, [*doubts, Doubt(again)])
    new, old = meant.get(file.stem), file.residents.get(file.stem)
    matters = new and not request["confirmed"] and any(getattr(new, part) != getattr(old, part) for part in _PREVIEWED)
    if new and matters and (comparison := await request.backend.what_if(file.stem, new)):
        return request.page("preview", resident=request.resident, comparison=comparison, form=form)
    await file.save(text, name)
    return _onwards(request)


def _her_own(answered: dict[str, Any], inherited: dict[str, Any]) -> dict[str, Any]:
    """Less what the shared file says anyway. To untick what it ticks, her file must say so."""
    unticked = {key: False for key, value in inherited.items() if value is True and key not in answered}
    return {key: value for key, value in answered.items() if inherited.get(key) != value} | unticked


def _onwards(request: PageRequest) -> web.Response:
    """A body sensor calls nobody until it has become a sign, and the sign has a meaning."""
    resident, named, back = request["r"] or None, word(request[NAME]), request["back"] or None
    if not request["key"] and request["section"] == "body":
        return request.go("edit", r=resident, section="signs", _itself_0=named, back=back, saved=1)
    if not request["key"] and request["section"] == "signs":
        return request.go("edit", r=resident, section="passport", when=named, means="displeasure", back=back, saved=1)
    return request.go(way_back(request), r=resident, saved=1)


def _asked(section: Section, file: RulesFile) -> Section:
    if file.is_shared and section.shape == "top":
        return Section(section.title, "top", tuple(each for each in section.questions if each.key != "name"))
    return section


def _sign_fields(section: Section, fields: dict[str, str]) -> list[str]:
    """Signs are picked in the reader's language, and written to the file under the names that sources send."""
    keys = [question.key for question in section.questions if question.kind == "signs"]
    return [name for name, value in fields.items() if value and name.partition("_")[0] in keys]


def _refuse_what_cannot_work(request: PageRequest, file: RulesFile, meant: dict[str, Rules], choices: Choices) -> None:
    for resident, rules in meant.items():
        old = file.residents.get(resident) or Rules(name=rules.name)
        if defects := [defect for defect in rules.defects() if defect not in list(old.defects())]:
            raise HubError(joined(defects))
        others = (each for name, each in request.backend.rules().items() if name != resident)
        if rules.name != old.name and any(word(each.name) == word(rules.name) for each in others):
            raise HubError(TAKEN)
        for name, response in rules.responses.items():
            call = response.call
            is_new = call and all(call != each.call for each in old.responses.values())
            if call and is_new and (why := abilities.why_never_among(call, choices.device)):
                raise HubError(health.never_runs(name, why))


def _doubts(request: PageRequest, file: RulesFile, resident: str, rules: Rules, choices: Choices) -> list[Doubt]:
    """What is new, allowed and probably not meant."""
    if (old := file.residents.get(resident)) is None:
        return []
    view, known = request.backend.view(resident), [each.text for each in advice.on(old)]
    strange = (sign for sign in rules.signs if sign not in (*old.signs, *view.known_signs, *rules.reading_signs))
    missing = sorted(filter(choices.lacks, rules.named_in_home_assistant - old.named_in_home_assistant))
    shared = [] if file.is_shared else RulesFile(request, folder.SHARED).part("carers")
    is_new = request["section"] == "carers" and not request["key"]
    namesakes = [each for each in shared if is_new and word(str(each.get("name"))) == word(request["name"])]
    return [
        *(Doubt(phrase("A carer for everyone has this name, and would be replaced here.")) for _ in namesakes),
        *(Doubt(health.unreported(request, view, sign)) for sign in strange),
        *(Doubt(health.lacking(name)) for name in missing),
        *(
            Doubt(
                each.text, health.fix(resident, each.section, each.key) if each.section != request["section"] else None
            )
            for each in advice.on(rules)
            if each.text not in known
        ),
    ]


def in_plain(error: HubError, section: Section) -> Phrase:
    """A form is about one part of one file, so it names the question, and no line or key."""
    if not isinstance(error, document.InvalidError):
        return phrase_of(error)
    asked = {question.key.rpartition(".")[2]: question.text for question in section.questions}
    asked |= {"data": phrase("Its setting, if it has one")} if "data" in asked else {}

    def explained(mistake: document.Mistake) -> Phrase:
        steps = [word(str(step)) for step in mistake.path]
        if section.shape != "top" and SECTIONS.get(steps[0] if steps else "", section) is not section:
            return phrase("“{part}” still depends on it: {why}", part=SECTIONS[steps[0]].title, why=mistake.what)
        if plainly := next((said for step in steps[-1:] if (said := _PLAINLY.get((steps[0], step)))), None):
            return plainly
        about = next((asked[step] for step in steps[section.shape != "top" :] if step in asked), None)
        return joined([about, mistake.what], ": ") if about else mistake.what

    return joined(map(explained, error.mistakes), "\n")


async def _form(
    request: PageRequest,
    file: RulesFile,
    item: dict[str, Any],
    fields: dict[str, str],
    doubts: list[Doubt] | None = None,
) -> web.Response:
    section, everyone = _asked(section_of(request), file), list(file.residents.values())
    sensors = (*(name for rules in everyone for name in rules.sensors), *file.part("room"), *file.part("body"))
    subjects = dict.fromkeys((*map(word, sensors), *(name for name in BUILT_IN if name not in ("time", "days"))))
    actions = {action: request.say(text) for action, (text, _) in ACTIONS.items()}
    others = (f"{domain}.{service}" for domain, services in DRIVEN.items() for service in services)
    actions |= {action: action for action in (*others, fields.get("action", "")) if action not in actions}
    return request.page(
        "edit",
        400 if doubts else 200,
        resident=request.resident if request["r"] else None,
        section=section,
        asked=[question for question in section.questions if answers.shown(question, item) is not None],
        exists=section.shape != "top" and bool(item or request["key"]),
        fields=fields | {key: request.name_of(fields[key]) for key in _sign_fields(section, fields)},
        pickers=_pickers(request, file, await request.backend.choices(fresh=not doubts)),
        actions=[("", ""), *(each for each in actions.items() if each[0])],
        subjects=[("", ""), *((name, request.name_of(name)) for name in subjects)],
        is_answered=answers.is_answered,
        rows_in=conditions.rows_in,
        version=file.version,
        doubts=doubts or (),
        back=way_back(request),
    )


def _pickers(request: PageRequest, file: RulesFile, choices: Choices) -> dict[str, dict[str, str]]:
    views, untested = list(map(request.backend.view, file.residents)), request.say(phrase("Not tested on real clips"))
    signs = (sign for each in views for sign in each.known_signs) if views else vocabulary.SIGNS
    return {
        "signs": {request.name_of(sign): untested * (sign in vocabulary.UNTESTED) for sign in signs},
        "responses": {name: spoken(name) for each in views for name in each.rules.responses},
        "finer_words": {name: request.name_of(name) for each in views for name in each.rules.words},
        "sources": {name: name for each in views for name in each.sources},
        "rooms": {room: room for rules in request.backend.rules().values() if (room := rules.lives_in)},
        "devices": choices.named(*DRIVEN),
        "sensors": choices.named(*_SENSORS),
        "cameras": choices.named("camera"),
        "scripts": choices.named("script"),
        "voices": choices.named("tts"),
        "rotas": choices.named("calendar", "schedule"),
        "phones": dict(zip(choices.phones, choices.phones, strict=True)),
        "users": {user["username"]: user["name"] for user in choices.users if user.get("username")},
    }
