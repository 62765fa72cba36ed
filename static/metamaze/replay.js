// Steps through a replay that the server has drawn. A learner's inspector listens on #replay for
// "replay:step", whose detail is { index, detail }: the step, and what the learner attached to it.
const replay = document.getElementById("replay");
const [slider, play, back, forward, end] = ["step", "play", "back", "forward", "end"].map((id) => document.getElementById(id));
const frames = [...replay.querySelectorAll(".frame")];
const details = JSON.parse(document.getElementById("replay-details").textContent);
const graph = replay.querySelector(".maze-graph");
const last = frames.length - 1;
const STEP_MS = 1100;
let index = 0;
let timer = null;

function show(step) {
  index = Math.max(0, Math.min(last, step));
  slider.value = index + 1;
  const { room, chosen, right } = frames[index].dataset;
  frames.forEach((frame, at) => (frame.hidden = at !== index));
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
  if (index === last) pause();
  replay.dispatchEvent(new CustomEvent("replay:step", { detail: { index, detail: details[index] } }));
}

function pause() {
  clearInterval(timer);
  timer = null;
  play.textContent = "Play";
}

function jump(step) {
  pause();
  show(step);
}

play.addEventListener("click", () => {
  if (timer) return pause();
  play.textContent = "Pause";
  timer = setInterval(() => show(index + 1), STEP_MS);
  show(index === last ? 0 : index + 1);
});
back.addEventListener("click", () => jump(index - 1));
forward.addEventListener("click", () => jump(index + 1));
end.addEventListener("click", () => jump(last));
slider.addEventListener("input", () => jump(slider.value - 1));
replay.querySelector(".timeline").addEventListener("click", ({ target }) => {
  const cell = target.closest("[data-step]");
  if (cell) jump(Number(cell.dataset.step));
});
// By then an inspector's module has run too, and is listening.
document.addEventListener("DOMContentLoaded", () => show(0));
