// Drawing her zone, over a live picture if the manager asks for one. The sliders hold the answer.
"use strict";

const PICTURE_EVERY_MS = 500;
const PICTURE_FOR_MS = 180000;

function drawZone(area) {
  const fields = area.closest("fieldset");
  const edges = [0, 1, 2, 3].map((edge) => fields.elements[`zone_${edge}`]);
  const show = () => {
    const [left, top, right, bottom] = edges.map((edge) => Number(edge.value));
    area.lastElementChild.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
  };
  const place = (event) => {
    const box = area.getBoundingClientRect();
    return [(100 * (event.clientX - box.left)) / box.width, (100 * (event.clientY - box.top)) / box.height];
  };
  area.onpointerdown = (down) => {
    area.setPointerCapture(down.pointerId);
    const [x, y] = place(down);
    area.onpointermove = (move) => {
      const [toX, toY] = place(move);
      if (Math.abs(toX - x) < 5 || Math.abs(toY - y) < 5) return;
      [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)].forEach((value, edge) => (edges[edge].value = value));
      show();
    };
  };
  area.onpointerup = area.onpointercancel = () => (area.onpointermove = null);
  fields.oninput = show;
  show();
}

async function showPicture(area, button) {
  const { token, r } = button.form.elements;
  const body = new URLSearchParams({ token: token.value, r: r.value, camera: area.dataset.camera });
  const [canvas, status, until] = [area.firstElementChild, area.nextElementSibling, Date.now() + PICTURE_FOR_MS];
  Object.assign(status, { hidden: false, textContent: status.dataset.waiting });
  button.hidden = true;
  try {
    while (Date.now() < until && !document.hidden) {
      const reply = await fetch("picture", { method: "POST", body });
      if (!reply.ok) throw new Error(new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main p")?.textContent);
      const picture = await createImageBitmap(await reply.blob());
      Object.assign(canvas, { width: picture.width, height: picture.height }).getContext("2d").drawImage(picture, 0, 0);
      status.hidden = true;
      await new Promise((wake) => setTimeout(wake, PICTURE_EVERY_MS));
    }
  } catch (error) {
    Object.assign(status, { hidden: false, textContent: error.message });
  }
  canvas.getContext("2d").reset(); // An old picture must not pass for a live one.
  button.hidden = false;
}

for (const area of document.querySelectorAll(".zone")) {
  drawZone(area);
  area.closest("fieldset").querySelector("[data-picture]")?.addEventListener("click", (event) => showPicture(area, event.target));
}
