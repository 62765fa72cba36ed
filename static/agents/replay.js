// The replay of games that the server has played. The address holds the board and the step.
import { remember, startPlayer } from "../player.js";
import { startEditor } from "./editor.js";
import { drawGame } from "./mind.js";
import { drawTree } from "./tree.js";

const { games, tree } = JSON.parse(document.getElementById("replay-data").textContent);
const [replay, holder, choices, clock] = ["replay", "games", "choices", "clock"].map((id) => document.getElementById(id));
const steps = games[0].actions.length;
remember({ board: replay.dataset.board });

holder.classList.toggle("several", games.length > 1);
const panels = games.map((game) => {
  const panel = holder.appendChild(document.getElementById("game").content.firstElementChild.cloneNode(true));
  return drawGame(panel, game, (step) => player.jump(step));
});
const light = tree && drawTree(document.getElementById("tree"), tree);

const player = startPlayer(steps, 200, (step) => {
  panels.forEach((show) => show(step));
  light?.(games[0].ran?.[Math.min(step, steps - 1)]);
  clock.textContent = `Step ${step} of ${steps}`;
  choices.elements.step.value = step;
});
for (const event of ["theme", "resize"]) (event === "theme" ? document : window).addEventListener(event, player.redraw);

choices.addEventListener("change", () => choices.requestSubmit());
startEditor(replay.dataset.board, games[0].size);
