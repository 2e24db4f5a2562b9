// The page works without this script, except that it then does not update itself.
"use strict";

const STALE_AFTER_MS = 6000;
const every = Number(document.body.dataset.every);
let pressed = false;
let alertsMovedAt = -Infinity;
addEventListener("pointerdown", () => (pressed = true));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(() => (pressed = false), 300));

function replaceKeepingTyping(shown, fresh) {
  const alertOf = (field) => field.form.querySelector("[name=id]")?.value;
  const order = () => [...document.querySelectorAll(".alert button")].map((button) => alertOf(button) + button.value).join();
  const typed = [...shown.querySelectorAll("input[name=was]")].map((field) => [alertOf(field), field.value, field === document.activeElement]);
  const before = order();
  shown.replaceChildren(...fresh.childNodes);
  if (before && order() !== before) alertsMovedAt = performance.now();
  for (const [alert, text, focused] of typed) {
    const field = [...shown.querySelectorAll("input[name=was]")].find((each) => alertOf(each) === alert);
    if (field) field.value = text;
    if (focused) field?.focus();
  }
}

async function showInstead(reply) {
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  document.querySelector("main").replaceWith(fresh.querySelector("main"));
}

// What is taught is the moment of the first tap, and not the seconds spent typing its name.
function fixMoment(details) {
  const field = details.closest("form").querySelector("[name=until]");
  details.ontoggle = () => {
    const seconds = Math.round(performance.now() / 1000);
    const clock = (ago) => new Date((Number(field.dataset.local) + seconds - ago) * 1000).toISOString().slice(11, 19);
    field.value = details.open ? Number(field.dataset.wall) + performance.now() / 1000 : "";
    details.querySelector("[data-span]").textContent = `${clock(5)} – ${clock(0)}`;
  };
}

function keepLive() {
  const last = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
  let heard = Date.now();

  function showStaleness() {
    const stale = Date.now() - heard > STALE_AFTER_MS + every;
    document.getElementById("stale").hidden = !stale;
    document.body.classList.toggle("is-stale", stale);
  }

  async function refresh() {
    try {
      if (document.hidden) return;
      const reply = await fetch(location.href, { signal: AbortSignal.timeout(STALE_AFTER_MS) });
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
      if (reply.status === 401) return location.reload();
      if (!reply.ok || !fresh.querySelector("[data-live]")) return;
      heard = Date.now();
      for (const part of fresh.querySelectorAll("[data-live]")) {
        const shown = document.getElementById(part.id);
        // Nothing moves under a finger.
        if (shown && !pressed && last.get(part.id) !== part.innerHTML) {
          last.set(part.id, part.innerHTML);
          replaceKeepingTyping(shown, part);
        }
      }
    } catch {
      // The banner says so once it has gone on for a while.
    } finally {
      showStaleness();
      setTimeout(refresh, every);
    }
  }

  setInterval(showStaleness, 1000);
  setTimeout(refresh, every);
}

function markSpans(chart) {
  const form = document.getElementById("mark");
  const marked = document.getElementById("marked");
  const share = (event) => Math.min(0.9997, Math.max(0, (event.clientX - chart.getBoundingClientRect().left) / chart.clientWidth));
  const clock = (at) => new Date((Number(chart.dataset.first) + at) * 3600e3).toISOString().slice(11, 19);
  if (chart.dataset.zoom) {
    const hours = chart.dataset.clock.split(" "); // A day on which the clocks change has 23 or 25.
    chart.onclick = (event) => location.assign(`${chart.dataset.zoom}&hour=${hours[Math.floor(share(event) * hours.length)]}`);
    return;
  }
  chart.onpointerdown = (down) => {
    chart.setPointerCapture(down.pointerId);
    chart.onpointermove = (move) => {
      const [from, to] = [share(down), share(move)].sort((a, b) => a - b);
      const end = Math.min(0.9997, Math.max(to, from + 1 / 120));
      Object.assign(marked.style, { left: `${100 * from}%`, width: `${100 * (end - from)}%` });
      marked.hidden = false;
      form.elements.from.value = clock(from);
      form.elements.to.value = clock(end);
    };
    chart.onpointermove(down);
  };
  chart.onpointerup = chart.onpointercancel = () => (chart.onpointermove = null);
}

// A phone app opens a plain download in another browser, which is not logged in.
async function download(form) {
  const reply = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (!reply.ok) return form.submit();
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(await reply.blob()), download: form.dataset.download }).click();
}

// The file is the whole body, so that the hub need not put a recording on its disk.
async function upload(form, button) {
  const { token, ...fields } = Object.fromEntries(new FormData(form, button));
  const headers = { "Content-Type": "application/octet-stream", "X-Token": token };
  const [body] = form.querySelector("[type=file]").files;
  if (form.dataset.upload === "named") fields.file = body.name;
  const reply = await fetch(`${form.action}?${new URLSearchParams(fields)}`, { method: "POST", headers, body });
  if (reply.ok) return location.assign(reply.url);
  await showInstead(reply);
}

addEventListener("click", (event) => {
  const wish = event.target.closest("button")?.dataset ?? {};
  if ("print" in wish) print();
  if ("back" in wish) history.back();
  if (wish.confirm && !confirm(wish.confirm)) event.preventDefault();
});

// Enter in a text field would press the form's first button, which gives some other answer.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !["new", "was", "from", "to"].includes(event.target.name)) return;
  event.preventDefault();
  if (["new", "was"].includes(event.target.name)) event.target.form.querySelector("[data-default], [value=resolved]").click();
});

addEventListener("submit", (event) => {
  if (event.target.getAttribute("action") === "act") return;
  if (document.body.classList.contains("is-busy")) return event.preventDefault();
  document.body.classList.add("is-busy");
  const done = () => document.body.classList.remove("is-busy");
  setTimeout(done, event.target.getAttribute("action") === "setup" ? 45000 : 10000);
  if (event.target.dataset.download) {
    event.preventDefault();
    download(event.target).finally(done);
  } else if ("upload" in event.target.dataset) {
    event.preventDefault();
    upload(event.target, event.submitter).finally(done);
  }
});
addEventListener("pageshow", () => document.body.classList.remove("is-busy"));

if (every) keepLive();
for (const [id, enhance] of [["chart", markSpans], ["moment", fixMoment]]) {
  if (document.getElementById(id)) enhance(document.getElementById(id));
}
