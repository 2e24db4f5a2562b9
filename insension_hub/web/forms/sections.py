"""For each part of the rules, what is asked."""

from dataclasses import replace
from typing import get_args

from insension_hub.messages.phrases import Phrase, phrase, verbatim
from insension_hub.messages.words import ModelName
from insension_hub.web.forms.questions import ITSELF, NAME, Question, Section

MEANINGS = (
    ("displeasure", phrase("Discomfort")),
    ("pleasure", phrase("Enjoyment")),
    ("neutral", phrase("Calm")),
    ("protest", phrase("No, stop")),
    ("demand", phrase("I want something")),
    ("comment", phrase("Look at this")),
    ("nothing", phrase("Nothing")),
)
AUTONOMY = (
    ("observe", phrase("Observe: record, and call only when it is urgent")),
    ("suggest", phrase("Suggest: call a carer and offer a response")),
    ("act", phrase("Act: try a response, and call if it does not help")),
)
_ALERTS = (
    ("urgent", phrase("Urgent")),
    ("displeasure", phrase("Discomfort")),
    ("request", phrase("Request")),
    ("suggestion", phrase("Suggestion")),
    ("not_seen", phrase("Not seen")),
    ("fault", phrase("Fault")),
)
_CERTAINTIES = (("always", phrase("Always")), ("usually", phrase("Usually")), ("sometimes", phrase("Sometimes")))
_KINDS = (("sound", phrase("Sound")), ("heat", phrase("Heat")), ("light", phrase("Light")), ("other", phrase("Other")))


def _called(default: str = "", help_: Phrase | None = None) -> Question:
    return Question(NAME, phrase("What do you call it?"), help=help_, default=default, required=True)


def _more(*questions: Question) -> tuple[Question, ...]:
    return tuple(replace(question, more=True) for question in questions)


_ONLY_WHEN = Question("only_when", phrase("Only when"), "condition")
_MEANS = Question("means", phrase("What does it mean?"), "choice", options=MEANINGS, required=True)
_DO = Question("do", phrase("What should a carer do?"))
_LASTING = Question("for", phrase("Only if it lasts"), "duration", default="s")
_NEEDS = Question(
    "needs",
    phrase("Counts as seen only through"),
    "words",
    phrase("Names of cameras or microphones. Leave empty for any."),
    picker="sources",
)
_SENSOR = (
    Question("entity", phrase("Which one in Home Assistant?"), picker="sensors"),
    *_more(
        Question("topic", phrase("Or its MQTT topic")),
        Question("field", phrase("The field that holds the value")),
        Question("unit", phrase("Its unit, if it tells none"), help=phrase("C or F for a thermometer.")),
        Question("stale_after", phrase("Counts as failed when silent for"), "duration", default="m"),
    ),
)
_STREAM = _more(
    Question("username", phrase("Its user name")),
    Question("password", phrase("Its password"), "secret"),
    Question("verify_ssl", phrase("Refuse a certificate that it has signed itself"), "tick", default="on"),
    Question("remote", phrase("Another computer reads it"), "tick"),
    _ONLY_WHEN,
)
_TIMING = (
    Question("dwell", phrase("Discomfort counts once it adds up to"), "duration", default="5s"),
    Question("try_for", phrase("Give a response this long before calling"), "duration", default="60s"),
    Question("calm_for", phrase("An episode is over after calm for"), "duration", default="30s"),
    Question("escalate_after", phrase("With no answer, call the next carer after"), "duration", default="2m"),
    Question("attend_within", phrase("After an answer, call again if it goes on for"), "duration", default="10m"),
    Question("not_seen_after", phrase("Call when not seen for"), "duration", default="10m"),
    Question("leave_alone", phrase("Leave a device that was changed by hand alone for"), "duration", default="1h"),
)
ZONE = Question("zone", phrase("Which part of the picture holds the bed or chair?"), "zone")

_ABOUT = (
    Question("name", phrase("Name"), required=True),
    Question("autonomy", phrase("What may the hub do?"), "choice", options=AUTONOMY, default="suggest"),
    Question("walks", phrase("Can walk, so someone seen walking may be this person"), "tick"),
    Question(
        "lives_in",
        phrase("The room's name, if it is shared"),
        help=phrase("Residents with the same name here share microphones, sensors and devices."),
        picker="rooms",
    ),
    *_more(
        Question(
            "readers",
            phrase("Who may read and change nothing?"),
            "words",
            phrase("The user names of family or inspectors."),
            picker="users",
        ),
        Question(
            "learn_from",
            phrase("Learn only from this day on"),
            "date",
            phrase("For when health or medication has changed. Nothing is deleted."),
        ),
        _NEEDS,
        Question(
            "model",
            phrase("Way of learning"),
            "choice",
            options=tuple((name, verbatim(name)) for name in get_args(ModelName)),
            default="auto",
        ),
    ),
)
_PASSPORT = (
    Question(
        "when",
        phrase("What do you see or hear?"),
        "signs",
        phrase("Fill in both if they come together."),
        picker="signs",
        required=True,
    ),
    _MEANS,
    Question("certainty", phrase("How often does it mean that?"), "choice", options=_CERTAINTIES, default="usually"),
    Question("urgent", phrase("It is urgent: call at once, and try nothing first"), "tick"),
    _DO,
    *_more(
        Question("without", phrase("But not together with"), "signs", picker="signs"),
        _LASTING,
        Question("times", phrase("Only if it comes this many times"), "number"),
        Question("within", phrase("Within"), "duration", default="m"),
        Question("wants", phrase("What is being asked for?"), picker="responses"),
        _ONLY_WHEN,
    ),
)
_RESPONSE = (
    _called(),
    Question("action", phrase("What should happen?"), "action"),
    Question("entity", phrase("With which device?"), picker="devices"),
    Question("ask_carer", phrase("Or ask a carer to")),
    Question("likely_when", phrase("It probably helps when"), "condition"),
    *_more(
        Question(
            "helps_with",
            phrase("It follows"),
            "ticks",
            options=tuple(each for each in MEANINGS if each[0] in ("displeasure", "pleasure", "demand", "comment")),
            picker="finer_words",
            default="displeasure",
        ),
        Question("say", phrase("Words for the speaker to say")),
        Question("voice", phrase("With which voice?"), picker="voices"),
        _ONLY_WHEN,
        Question("lasts", phrase("Put it back after"), "duration", default="10m"),
        Question("judge_after", phrase("Judge whether it helped after"), "duration", default="m"),
        Question("cool_down", phrase("Wait before it runs again"), "duration", default="5m"),
        Question("runs_per_day", phrase("At most this many times a day"), "number", default="12"),
        Question(
            "autonomy",
            phrase("What may the hub do with this response?"),
            "choice",
            options=(("", phrase("As with the others")), *AUTONOMY),
        ),
        Question(
            "kind",
            phrase("Which limits apply?"),
            "choice",
            options=(("", phrase("Going by the device")), *_KINDS),
        ),
        Question("data", phrase("Further settings"), "pairs", phrase("One on each line, like color_temp_kelvin: 2700")),
        Question("undo_script", phrase("The script that undoes it"), picker="scripts"),
        Question("topic", phrase("Or send to this MQTT topic")),
        Question("payload", phrase("What to send"), "value"),
        Question("undo_payload", phrase("What to send to undo it"), "value"),
        Question("confirmed_by", phrase("It has worked when"), "condition"),
    ),
)
_CAMERA = (
    _called("camera"),
    Question("source", phrase("Its address, or a camera in Home Assistant"), "secret", picker="cameras", required=True),
    ZONE,
    Question("sound", phrase("Listen with it too"), "tick"),
    *_STREAM,
    Question("there_when", phrase("Known to be there when"), "condition", phrase("Such as a bed sensor."), more=True),
)
_CARER = (
    Question("name", phrase("Name"), required=True),
    Question("notify", phrase("Phone"), help=phrase("It needs the Home Assistant app."), picker="phones"),
    Question("user", phrase("Their user name, to open this page"), picker="users"),
    Question("only_when", phrase("On duty"), "hours", phrase("Leave empty for always.")),
    Question(
        "rota",
        phrase("And only in the shifts of this calendar or schedule"),
        help=phrase("In a team's calendar, every event with their name in its title counts as a shift."),
        picker="rotas",
    ),
    Question("agency", phrase("Agency staff: on duty only after “I am on shift”"), "tick"),
    Question(
        "until",
        phrase("Last working day"),
        "date",
        phrase("After it they are not called, and have no access as a carer."),
    ),
    *_more(
        Question("kinds", phrase("Is called for"), "ticks", options=_ALERTS, default=" ".join(dict(_ALERTS))),
        Question("in_room_when", phrase("Is in the room when"), "condition"),
        Question("action", phrase("A script to run in place of a phone"), picker="scripts"),
    ),
)
_SITUATION = (
    _called(),
    Question("when", phrase("When?"), "hours", phrase("Leave empty to set it by hand, under Now.")),
    Question("watch", phrase("Watch and call carers meanwhile"), "tick", default="on"),
    *_more(_NEEDS, *(replace(each, key=f"timing.{each.key}", default=each.default[-1]) for each in _TIMING)),
)
_LIMITS = (
    Question("volume", phrase("Highest volume, in %"), "percent", default="50"),
    Question("temperature", phrase("Lowest and highest temperature"), "degrees", phrase("Like 17 C and 24 C.")),
    Question("quiet_hours", phrase("Quiet hours"), "stretch", phrase("Left empty, they are 21:00 to 07:00.")),
)
_HINT = (
    Question("means", phrase("What is probably felt?"), "choice", options=MEANINGS[:3], picker="finer_words"),
    Question("when", phrase("When?"), "condition"),
    Question("during", phrase("Or during this response"), picker="responses"),
    Question("probability", phrase("How likely, in %"), "percent", default="70"),
)
_FRIGATE = (
    Question("camera", phrase("The camera's name in Frigate"), required=True),
    Question("zone", phrase("The zone's name in Frigate")),
    Question("sounds", phrase("The sounds it listens for"), "pairs", phrase("One on each line, like crying: cry")),
    Question("prefix", phrase("Its MQTT prefix"), default="frigate", more=True),
)
_ABOUT_ME = (
    Question("content", phrase("How I look and sound when I am content"), "long"),
    Question("distressed", phrase("How I look and sound when something is wrong"), "long"),
    Question("triggers", phrase("What often upsets me"), "long"),
    Question(
        "medical",
        phrase("What you must know to treat me"),
        "long",
        phrase("Such as diagnoses, allergies, medicines, feeding and whom to ring."),
    ),
)
_CONSENT = (
    Question("given_by", phrase("Who agreed, and in what role?"), required=True),
    Question("given_on", phrase("When?"), "date", required=True),
    Question("review_by", phrase("Review it by"), "date", required=True),
    Question("note", phrase("How were the person's own wishes taken into account?")),
)
_MEASURES = Question(NAME, phrase("What does it measure?"), required=True)

SECTIONS = {
    "about": Section(phrase("About"), "top", _ABOUT),
    "carers": Section(phrase("Carer"), "list", _CARER, is_ordered=True),
    "situations": Section(
        phrase("Situation"), "named", _SITUATION, phrase("The first one that holds wins."), is_ordered=True
    ),
    "timing": Section(phrase("Timing"), "single", _TIMING, phrase("An urgent sign always calls at once.")),
    "limits": Section(phrase("Limits"), "single", _LIMITS),
    "passport": Section(phrase("Sign"), "list", _PASSPORT),
    "responses": Section(phrase("Response"), "named", _RESPONSE),
    "cameras": Section(phrase("Camera"), "named", _CAMERA),
    "microphones": Section(
        phrase("Microphone"),
        "named",
        (_called("microphone"), Question("source", phrase("Its address"), "secret", required=True), *_STREAM),
    ),
    "room": Section(phrase("Sensor"), "named", (_MEASURES, *_SENSOR), phrase("Heating needs one named temperature.")),
    "body": Section(
        phrase("Body sensor"),
        "named",
        (_MEASURES, *_SENSOR),
        phrase("Keep the device's own alarm on. The hub does not replace it."),
    ),
    "signs": Section(
        phrase("Sign from a sensor"), "named", (_called(), Question(ITSELF, phrase("It shows when"), "condition"))
    ),
    "words": Section(
        phrase("Finer word"),
        "named",
        (_called(), Question(ITSELF, phrase("A kind of"), "choice", options=MEANINGS[:3], required=True)),
    ),
    "hints": Section(phrase("Hint"), "list", _HINT, phrase("The hub learns a little from times like these.")),
    "frigate": Section(verbatim("Frigate"), "single", _FRIGATE),
    "seen_by_people": Section(
        phrase("Sign that only people can see"),
        "list",
        (
            Question("sign", phrase("What do you see or hear?"), required=True),
            _MEANS,
            Question("urgent", phrase("Get help at once"), "tick"),
            _DO,
        ),
        phrase("It is printed in the passport. The hub cannot watch for it."),
    ),
    "about_me": Section(phrase("In my carers' words"), "single", _ABOUT_ME, phrase("It is printed in the passport.")),
    "consent": Section(phrase("Consent"), "single", _CONSENT),
}
