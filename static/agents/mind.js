// One agent's panel in a replay: its board, what it senses and does, and its memory now and over time.
import { drawBoard, drawView, pointsInWords } from "./board.js";

const ACTIONS = ["↑ It goes forward.", "↺ It turns left.", "↻ It turns right."];
const MOST_STATE_ROWS = 128;

/** Returns a function that shows a step. A click in the heat map calls `jump` with one. */
export function drawGame(panel, game, jump) {
  const part = (name) => panel.querySelector(name);
  const [board, see] = [drawBoard(part(".board"), game), drawView(part(".view"))];
  const steps = game.actions.length;
  part("h2").textContent = `${game.title}: ${pointsInWords(game.points)}`;
  part(".legend").textContent = !game.states
    ? "Memory after the step: R marks a cell that was read, W one that was written. Below, the cells in use over time; stronger is larger for that cell."
    : "Its state after the step. Below, its state over time.";
  const cells = game.memory[0].map((_, cell) => {
    const item = part(".cells").appendChild(document.createElement("li"));
    item.dataset.cell = game.states ? "state" : cell;
    return item;
  });
  const heat = drawHeat(part(".heat"), game);
  part(".heat").addEventListener("click", ({ offsetX, target }) => jump(Math.floor(((offsetX - MARGIN) / (target.clientWidth - MARGIN)) * steps)));
  return (step) => {
    const last = Math.min(step, steps - 1);
    board(step);
    see(game.sensors[last]);
    heat(last);
    part(".senses").classList.toggle("over", step === steps);
    part(".does").textContent = step === steps ? "The game is over." : (game.outputs ? `Output ${game.outputs[step]}: ` : "") + ACTIONS[game.actions[step]];
    cells.forEach((item, cell) => {
      item.textContent = game.memory[last][cell];
      item.dataset.use = (game.read?.[step]?.includes(cell) ? "R" : "") + (game.written?.[step]?.includes(cell) ? "W" : "");
    });
  };
}

const MARGIN = 22; // For the numbers of the rows.

function drawHeat(canvas, { memory, states }) {
  const used = [...memory[0].keys()].filter((cell) => memory.some((cells) => cells[cell]));
  const rows = states ? [...Array(states).keys()] : used;
  const rowHeight = Math.min(16, (states ? MOST_STATE_ROWS : 220) / rows.length);
  const largest = rows.map((cell) => Math.max(1, ...memory.map((cells) => cells[cell] ?? 0)));
  canvas.style.height = `${rows.length ? rows.length * rowHeight : 0}px`;
  return (now) => {
    const { color, borderColor, outlineColor, fontFamily } = getComputedStyle(canvas);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    const across = (width - MARGIN) / memory.length;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = color;
    memory.forEach((cells, step) => {
      const marks = states ? [[cells[0], 1]] : rows.map((cell, row) => [row, 0.06 + (0.94 * cells[cell]) / largest[row]]);
      for (const [row, strength] of marks) {
        pen.globalAlpha = strength;
        pen.fillRect(MARGIN + step * across, row * rowHeight, across, Math.max(rowHeight - 1, 2));
      }
    });
    Object.assign(pen, { globalAlpha: 1, fillStyle: borderColor, strokeStyle: outlineColor, font: `10px ${fontFamily}`, textBaseline: "middle" });
    rows.forEach((name, row) => row % Math.ceil(11 / rowHeight) || pen.fillText(name, 0, Math.max(5, (row + 0.5) * rowHeight)));
    pen.strokeRect(MARGIN + now * across, 0, across, height);
  };
}
