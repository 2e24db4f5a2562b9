// One tap answers one alert. Closing can be taken back for a moment, and an answer that did not arrive says so.
"use strict";

const SETTLE_MS = 700;
const UNDO_MS = 4000;
const URGENT_EVERY_MS = 2000;
const CLOSING = ["resolved", "false_alarm", "away"];
const bar = document.getElementById("sending");
let waiting = null;

// The second half of a double tap would land on whatever the next page has put under the finger.
const justAnswered = () => Date.now() - Number(sessionStorage.answeredAt ?? 0) < 10000 && performance.now() < SETTLE_MS;
const justMoved = () => performance.now() - alertsMovedAt < SETTLE_MS;

function say(what) {
  bar.hidden = !what;
  bar.querySelector("span").textContent = bar.dataset[what] ?? "";
  bar.querySelector("[data-undo]").hidden = what !== "closing";
  bar.querySelector("[data-again]").hidden = what !== "failed";
  document.body.classList.toggle("is-busy", what === "closing");
}

async function send(body) {
  clearTimeout(waiting?.timer);
  waiting = { body, sending: true };
  say("");
  document.body.classList.add("is-busy");
  try {
    const reply = await fetch("act", { method: "POST", body, keepalive: true, signal: AbortSignal.timeout(8000) });
    if (reply.status >= 500) throw new Error(reply.statusText);
    sessionStorage.answeredAt = Date.now();
    if (reply.ok) return location.replace(reply.url);
    await showInstead(reply);
    waiting = null;
    say("");
  } catch {
    waiting = { body, failed: true };
    say("failed");
  }
}

addEventListener("submit", (event) => {
  if (event.target.getAttribute("action") !== "act" || !bar) return;
  event.preventDefault();
  if ((waiting && !waiting.failed) || justAnswered() || (event.target.closest(".alert") && justMoved())) {
    return document.body.classList.toggle("is-busy", Boolean(waiting && !waiting.failed));
  }
  const body = new URLSearchParams(new FormData(event.target, event.submitter));
  if (!CLOSING.includes(body.get("answer")) || !event.target.closest(".alert")) return send(body);
  waiting = { body, timer: setTimeout(() => send(body), UNDO_MS) };
  say("closing");
});

// A phone that is put away must not keep an answer to itself.
for (const leaving of ["visibilitychange", "pagehide"]) addEventListener(leaving, () => waiting?.timer && send(waiting.body));

async function showUrgent(strip, shown) {
  const reply = document.hidden ? null : await fetch("urgent", { signal: AbortSignal.timeout(6000) }).catch(() => null);
  const fresh = reply?.ok ? await reply.text() : shown;
  if (fresh !== shown) strip.innerHTML = fresh.trim();
  setTimeout(showUrgent, URGENT_EVERY_MS, strip, fresh);
}

if (bar) {
  bar.querySelector("[data-again]").onclick = () => send(waiting.body);
  bar.querySelector("[data-undo]").onclick = () => {
    clearTimeout(waiting.timer);
    waiting = null;
    say("");
  };
  showUrgent(document.getElementById("urgent"), "");
}
