// Steps through a replay that the server has drawn. A learner's inspector listens on #replay for
// "replay:step", whose detail is { index, detail }: the step, and what the learner attached to it.
import { startPlayer } from "../player.js";

const replay = document.getElementById("replay");
const frames = [...replay.querySelectorAll(".frame")];
const details = JSON.parse(document.getElementById("replay-details").textContent);
const graph = replay.querySelector(".maze-graph");

function show(index) {
  const { room, chosen, right } = frames[index].dataset;
  frames.forEach((frame, at) => (frame.hidden = at !== index));
  for (const part of replay.querySelectorAll("[data-only-at]")) part.hidden = Number(part.dataset.onlyAt) !== index;
  for (const cell of replay.querySelectorAll(".timeline [data-step]")) {
    cell.classList.toggle("now", Number(cell.dataset.step) === index);
  }
  for (const arc of graph.querySelectorAll(".arc")) {
    arc.classList.toggle("right", arc.dataset.door === `${room}:${right}`);
    arc.classList.toggle("wrong", arc.dataset.door === `${room}:${chosen}` && chosen !== right);
  }
  const { e: x, f: y } = graph.querySelector(`[data-room="${room}"]`).transform.baseVal[0].matrix;
  const marker = graph.querySelector(".marker");
  marker.style.translate = `${x}px ${y}px`;
  marker.classList.toggle("wrong", chosen !== right);
  replay.dispatchEvent(new CustomEvent("replay:step", { detail: { index, detail: details[index] } }));
}

const player = startPlayer(frames.length - 1, 1100, show, 1);
document.getElementById("end").addEventListener("click", () => player.jump(frames.length));
replay.querySelector(".timeline").addEventListener("click", ({ target }) => {
  const cell = target.closest("[data-step]");
  if (cell) player.jump(Number(cell.dataset.step));
});
