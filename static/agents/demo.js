// Each figure.demo plays its agent on one random board after another.
import { fetchJson } from "../live.js";
import { drawBoard, pointsInWords } from "./board.js";

const STEP_MS = 170;
const REST = 12; // Steps' worth of time to look at the end of a game.

for (const figure of document.querySelectorAll("figure.demo")) {
  const [clock, pause] = [".clock", "button"].map((part) => figure.querySelector(part));
  let paused = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const label = () => (pause.textContent = paused ? "Play" : "Pause");
  pause.addEventListener("click", () => label((paused = !paused)));
  label();

  (async function playOn(board = "") {
    const game = await fetchJson(`${figure.dataset.source}?part=game&board=${board}`);
    const show = drawBoard(figure.querySelector(".board"), game);
    const steps = game.actions.length;
    for (let step = 0; step < steps + REST; step += !paused && !document.hidden) {
      show(Math.min(step, steps));
      clock.textContent = step < steps ? `Move ${step} of ${steps}.` : `${pointsInWords(game.points)} of 10.`;
      await new Promise((done) => setTimeout(done, STEP_MS));
    }
    playOn("random");
  })();
}
