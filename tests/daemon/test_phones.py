from datetime import UTC

from insension_hub.daemon.phones import Phones
from insension_hub.messages.effects import Clear, Push
from insension_hub.messages.events import Locale


def test_a_long_id_gives_a_tag_that_apple_takes_and_that_clears():
    phones, resident, phone = Phones("secret", lambda: Locale(0, UTC)), "m" * 64, "notify.mobile_app_sam"
    push = Push(f"{resident}-a1", "Sam", phone, "urgent", "Mila", "Come", ("resolved",))
    shown, cleared = (phones.action(resident, each)[1]["data"] for each in (push, Clear(push.alert, phone)))
    assert len(shown["tag"]) <= 64
    assert cleared["tag"] == shown["tag"]
    assert phones.answer(shown["actions"][0]["action"], "")[1].alert == push.alert
