// What the drawings of the small worlds share. Each is WIDTH wide, and is drawn afresh at every step.
import { svg } from "./board.js";

export const WIDTH = 400;
const SLOTS = 9; // Tiles in a row.
const PITCH = 43;

/** Replaces what `holder` has with an empty picture, which `label` describes. */
export function picture(holder, height, label) {
  holder.replaceChildren();
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label }, holder);
}

export function write(parent, x, y, words, kind = "note") {
  svg("text", { x, y, class: kind }, parent).textContent = words;
}

/** A card or a cell, centred on x and y. */
export function tile(parent, x, y, face, kind = "", width = 36, height = 48) {
  const group = svg("g", { class: `tile ${kind}` }, parent);
  svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 5 }, group);
  svg("text", { x, y, "font-size": Math.min(0.66 * width, (1.3 * width) / (face.length || 1)) }, group).textContent = face;
}

export function mark(parent, x, y, isRight) {
  write(parent, x, y, isRight ? "✓" : "✕", isRight ? "right" : "wrong");
}

/** The places in a row of `count` that are nearest to the `foci`, each with its x. Dots at `y` mark the gaps. */
export function row(parent, y, count, foci, slots = SLOTS) {
  const distance = (place) => Math.min(...foci.map((focus) => Math.abs(place - focus)));
  const around = foci.flatMap((focus) => Array.from({ length: 2 * slots }, (_, each) => focus - slots + each));
  const nearest = [...new Set(around)].filter((place) => place >= 0 && place < count).sort((a, b) => distance(a) - distance(b) || a - b);
  const withGaps = (size) => nearest.slice(0, size).sort((a, b) => a - b).flatMap((place, at, all) => (place > all[at - 1] + 1 ? [null, place] : [place]));
  let size = slots;
  while (withGaps(size).length > slots) size--;
  const placed = withGaps(size).map((place, slot) => [place, 28 + slot * PITCH]);
  for (const [place, x] of placed) if (place === null) write(parent, x, y, "· · ·");
  return placed.filter(([place]) => place !== null);
}
