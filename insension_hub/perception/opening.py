"""Opening whatever the rules name as a camera or microphone, and saying why it gives no sound."""

from insension_hub.messages import addresses
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.perception import streams
from insension_hub.perception.streams import Feed, StreamError
from insension_hub.rules.job import Job


def name_of(job: Job) -> str:
    return addresses.host_only(job.source.source.get_secret_value())


def is_recording(job: Job) -> bool:
    return not job.source.is_entity and streams.is_file(job.source.source.get_secret_value())


def open_feed(job: Job) -> Feed:
    source, sound = job.source, job.microphone is not None
    if source.is_sound_card and job.in_add_on:
        why = phrase("the add-on has no sound card, so it needs a network microphone, such as a camera with sound")
        raise StreamError(name_of(job), why)
    if not source.is_entity:
        return streams.open_source(source, pictures=job.camera is not None, sound=sound)
    if job.home_assistant is None:
        raise StreamError(name_of(job), phrase("it is Home Assistant's, so `home_assistant` must be set"))
    from insension_hub.perception import entity_camera  # Its libraries take memory that other cameras need not spend.

    return entity_camera.open_entity(job.home_assistant, source.source.get_secret_value(), sound=sound)


def why_no_sound(job: Job) -> Phrase:
    if job.source.is_entity:
        return phrase(
            "Home Assistant passes on no sound from this camera. It does so only for a stream with AAC or MP3 sound. "
            "Set the camera to that, or give its own rtsp:// address"
        )
    return phrase("The camera's stream has no sound track. Switch its microphone on, or add another microphone")
