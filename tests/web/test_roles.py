"""Every route against every role."""

import re

import aiohttp

from insension_hub.web.server import ROUTES
from tests.rig.browser import Ingress
from tests.web.test_page import page_hub  # noqa: F401

RULES = """
name: Mila
readers: gran
carers: [{name: Kim, user: kim, notify: mobile_app_kim}, {name: Lee, notify: mobile_app_lee}]
"""
RANKS = {"stranger": 0, "reader": 1, "carer": 2, "manager": 3}


async def test_access_goes_by_login_and_role_and_never_by_name(page_hub):  # noqa: F811
    page_hub.write("mila", RULES)
    await page_hub.start()
    people = [("lee", "Lee", "stranger"), ("x", "Kim", "stranger"), ("x", "Pat", "stranger")]
    people += [("gran", "Gran", "reader"), ("kim", "K", "carer"), ("pat", "P", "manager")]
    for login, shown, role in people:
        async with Ingress(page_hub.page_port, f"id-{login}", shown) as ingress, aiohttp.ClientSession() as http:
            ingress.user["X-Remote-User-Name"] = login
            token = re.findall(
                'name="token" value="(\\w+)', await (await http.get(f"{ingress.url}teach?r=mila")).text()
            )
            for method, path, _, needed in ROUTES:
                if role == "manager" and path in ("remove", "erase"):
                    continue
                form = {"token": "".join(token[:1])} if method == "POST" else None
                reply = await http.request(method, f"{ingress.url}{path}?r=mila", data=form, allow_redirects=False)
                assert (reply.status == 403) == (RANKS[role] < RANKS[needed]), (role, method, path)
                assert reply.status < 500


async def test_wrong_passwords_block_only_their_own_login_and_a_first_carer_does_not_lock_the_manager_out(page_hub):  # noqa: F811
    await page_hub.start()
    url, password = f"http://127.0.0.1:{page_hub.page_port}/", (page_hub.folder / "data/page-password").read_text()
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        statuses = [(await http.post(f"{url}login", data={"name": "Sam", "password": "no"})).status for _ in range(11)]
        assert statuses == [401] * 10 + [429]
        page = await (await http.post(f"{url}login", data={"name": "manager", "password": password})).text()
        await http.post(f"{url}logout", data={"token": re.findall('name="token" value="(\\w+)', page)[0]})
        assert (await http.get(url)).status == 401


async def test_a_login_made_on_the_page_has_its_role_and_ends_when_it_is_removed(page_hub):  # noqa: F811
    page_hub.write("mila", RULES)
    await page_hub.start()
    url, first = f"http://127.0.0.1:{page_hub.page_port}/", (page_hub.folder / "data/page-password").read_text()
    manager, lee = (aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) for _ in range(2))

    async def post(http, path, **form):
        token = re.findall('name="token" value="(\\w+)', await (await http.get(url)).text())[:1]
        return (await http.post(url + path, data={"token": "".join(token), **form})).status

    async with manager, lee:
        await post(manager, "login", name="manager", password=first)
        reader = {"name": "Lee", "password": "a long password", "role": "reader", "reads_mila": "on"}
        assert [await post(manager, "logins", **reader) for _ in range(2)] == [200, 400]
        assert "a long password" not in (page_hub.folder / "data/logins.json").read_text()
        assert [await post(lee, "login", name="lee", password=each) for each in ("no", "a long password")] == [401, 200]
        assert await post(lee, "act", r="mila", answer="pause", seconds=60) == 403
        await post(manager, "logins", remove="lee")
        assert (await lee.get(url)).status == 401
