// An agent's memory, now and over time: cells of whole or real numbers, or one state.
import { add, figure } from "./parts.js";

const MOST_IDLE = 40; // With more cells than this, those that stay at zero are left out.
const [HEIGHT, STATES_HEIGHT, LONGEST_LABEL] = [220, 128, 130];

/** Returns a function that shows memory after a step. A click in the heat map calls `jump` with one. */
export function drawMemory(panel, game, jump) {
  const { memory, names, has_states, read, written } = game;
  const all = [...names.cells.keys()];
  const largest = all.map((cell) => memory.reduce((most, cells) => Math.max(most, Math.abs(cells[cell])), 0));
  const used = all.filter((cell) => largest[cell]);
  const isSigned = memory.some((cells) => cells.some((value) => value < 0));
  const isReal = memory.some((cells) => !cells.every(Number.isInteger));
  panel.querySelector(".legend").textContent = has_states
    ? "Its state after the step. Below, its state over time."
    : !all.length
      ? "It shows no memory."
      : `${game.lines ? "Its inner state" : "Memory"} after the step${read ? ": R marks a cell that was read, W one that was written" : ""}. ` +
        (used.length ? `Below, the cells in use over time; stronger is larger for that cell${isSigned ? ", blue above zero and orange below" : ""}.` : "Every cell stays at zero.");

  // Cells such as "input gate 3" stand together under their kind, each with its number.
  const lists = new Map();
  const items = (all.length > MOST_IDLE ? used : all).map((cell) => {
    const [, kind = "", label = names.cells[cell]] = names.cells[cell].match(/^(.*) (\d+)$/) ?? [];
    const holder = panel.querySelector(".memory");
    if (!lists.has(kind)) {
      if (kind && kind !== "cell") add(holder, "p", { className: "help", textContent: kind });
      lists.set(kind, add(holder, "ol", { className: `cells${label.length > 6 ? " named" : ""}${isReal ? " real" : ""}` }));
    }
    const item = add(lists.get(kind), "li", { title: names.cells[cell] });
    item.dataset.cell = label;
    return [cell, item];
  });

  const states = has_states ? [...new Set(memory.flat())].sort((a, b) => a - b) : null;
  const labels = states?.map(String) ?? used.map((cell) => names.cells[cell].replace(/^cell (?=\d+$)/, ""));
  const marks = (cells) => (states ? [[states.indexOf(cells[0]), 1]] : used.map((cell, row) => [row, cells[cell] / largest[cell]]));
  const heat = drawHeat(panel.querySelector(".heat"), labels, states ? STATES_HEIGHT : HEIGHT, memory, marks, jump);
  return (step, isOver) => {
    heat(step);
    for (const [cell, item] of items) {
      item.textContent = isReal ? (Number(memory[step][cell].toFixed(2)) + 0).toFixed(2).replace("-", "−") : figure(memory[step][cell]);
      item.dataset.use = isOver ? "" : (read?.[step].includes(cell) ? "R" : "") + (written?.[step].includes(cell) ? "W" : "");
    }
  };
}

/** `marks` turns one of `steps` into rows with their strengths from -1 to 1. */
function drawHeat(canvas, labels, tallest, steps, marks, jump) {
  const rowHeight = Math.max(1, Math.min(16, tallest / labels.length));
  const margin = Math.min(LONGEST_LABEL, 10 + 5.5 * Math.max(2, ...labels.map(({ length }) => length)));
  const across = () => (canvas.clientWidth - margin) / steps.length;
  const map = document.createElement("canvas"); // Painted again only for a new size or theme.
  let paintedFor;
  canvas.style.height = `${labels.length * rowHeight}px`;
  canvas.addEventListener("click", ({ offsetX }) => jump(Math.floor((offsetX - margin) / across())));
  return (now) => {
    const { color, caretColor, borderColor, outlineColor, fontFamily } = getComputedStyle(canvas);
    const [width, height, stride] = [canvas.clientWidth, canvas.clientHeight, across()];
    if (!width || !height) return;
    const blank = (sheet) => {
      [sheet.width, sheet.height] = [width * devicePixelRatio, height * devicePixelRatio];
      const pen = sheet.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      return pen;
    };
    if (paintedFor !== (paintedFor = `${width} ${borderColor}`)) {
      const pen = blank(map);
      const every = Math.max(1, Math.floor(1 / stride / devicePixelRatio)); // No more columns than pixels.
      for (const isNegative of [false, true]) {
        pen.fillStyle = isNegative ? caretColor : color;
        for (let step = 0; step < steps.length; step += every) {
          for (const [row, strength] of marks(steps[step])) {
            if (strength < 0 !== isNegative) continue;
            pen.globalAlpha = 0.06 + 0.94 * Math.abs(strength);
            pen.fillRect(margin + step * stride, row * rowHeight, every * stride, rowHeight > 3 ? rowHeight - 1 : rowHeight);
          }
        }
      }
      Object.assign(pen, { globalAlpha: 1, fillStyle: borderColor, font: `10px ${fontFamily}`, textBaseline: "middle" });
      labels.forEach((label, row) => row % Math.ceil(11 / rowHeight) || pen.fillText(label, 0, Math.max(5, (row + 0.5) * rowHeight), margin - 4));
    }
    const pen = blank(canvas);
    pen.drawImage(map, 0, 0, width, height);
    pen.strokeStyle = outlineColor;
    pen.strokeRect(margin + now * stride, 0, stride, height);
  };
}
