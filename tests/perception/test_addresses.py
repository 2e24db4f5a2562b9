"""Addresses as parents paste them."""

from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insension_hub.messages import addresses
from insension_hub.rules.sources import Camera

USERNAMES = st.sampled_from(["admin", "mum", "mum@example.org", "cam.1"])
HOSTS = st.sampled_from(["192.0.2.20", "192.0.2.20:554", "bed-cam.example:8554", "[2001:db8::1]:554"])
RESTS = st.sampled_from(["", "/", "/stream1", "/cam/realmonitor?channel=1&subtype=0", "/KEY?enableSrtp"])
PASSWORDS = st.text("aZ7#@/?:&=![]. ü", min_size=1, max_size=12)


def login_in(location):
    parts = urlsplit(location)
    return unquote(parts.username), unquote(parts.password), parts.netloc.rpartition("@")[2]


@settings(max_examples=1000)
@given(USERNAMES, PASSWORDS, HOSTS, RESTS)
def test_a_typed_password_is_read_whole_or_refused_with_the_cause_and_never_sent_elsewhere(user, password, host, rest):
    try:
        read = login_in(Camera(source=f"rtsp://{user}:{password}@{host}{rest}").location())
    except addresses.AmbiguousAddressError as error:
        read = str(error)
    unclear = "/" in password or "?" in password
    assert read == (user, password, host) or (unclear and "where the password ends" in read)


@given(USERNAMES, PASSWORDS, HOSTS, RESTS)
def test_no_part_of_a_typed_password_is_shown(user, password, host, rest):
    source = f"rtsp://{user}:s3{password}s3@{host}{rest}"
    assert addresses.host_only(source) == f"rtsp://{host}"
    assert "s3" not in addresses.without_keys(source)


@given(USERNAMES, st.text(min_size=1), HOSTS, RESTS)
def test_any_password_works_under_its_own_key_or_escaped(user, password, host, rest):
    keys = Camera(source=f"rtsp://old:login@{host}{rest}", username=user, password=password)
    escaped = Camera(source=f"rtsp://{user}:{quote(password, safe='')}@{host}{rest}")
    assert keys.location() == escaped.location()
    assert login_in(keys.location()) == (user, password, host)
    assert keys.location().endswith(host + rest)


@pytest.mark.parametrize(
    "address",
    ["http://cam.example/video?user=mum@example.org&pwd=1", "http://cam.example:81/video?user=mum@example.org"],
)
def test_an_at_sign_in_a_query_is_no_login(address):
    assert Camera(source=address).location() == address


@pytest.mark.parametrize("address", ["rtsp://", "rtsp://mum:s3cret", "rtsp://mum:s3cret@", "rtsp://mum:s3cret/stream"])
def test_an_address_with_no_host_says_so_and_shows_no_password(address):
    with pytest.raises(addresses.AmbiguousAddressError, match="no host"):
        addresses.parse(address)
    assert "s3" not in addresses.host_only(address)


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://mum:s3cret@host/a",
        "rtsp://mum:s3/c@ret@host:1/a",
        "http://host/a?pwd=s3cret",
        "rtsp://host/user=a_password=s3cret",
        "admin:s3cret@host/stream",
    ],
)
def test_no_form_of_password_is_shown(address):
    assert "s3" not in addresses.host_only(address) + addresses.without_keys(address)
    assert "host" in addresses.host_only(address)
