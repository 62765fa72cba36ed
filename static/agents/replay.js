// The replay of games that the server has played. The address holds the board and the step.
import { startPlayer } from "../player.js";
import { startEditor } from "./editor.js";
import { drawGame } from "./mind.js";
import { drawTree } from "./tree.js";

const { games, tree } = JSON.parse(document.getElementById("replay-data").textContent);
const [replay, holder, choices, clock] = ["replay", "games", "choices", "clock"].map((id) => document.getElementById(id));
const steps = games[0].actions.length;
const address = new URL(location);
address.searchParams.set("board", replay.dataset.board);
for (const [name, value] of [...address.searchParams]) if (!value) address.searchParams.delete(name);

holder.classList.toggle("several", games.length > 1);
const panels = games.map((game) => {
  const panel = holder.appendChild(document.getElementById("game").content.firstElementChild.cloneNode(true));
  return drawGame(panel, game, (step) => player.jump(step));
});
const light = tree && drawTree(document.getElementById("tree"), tree);
let remembering;

const player = startPlayer(steps, 200, (step) => {
  panels.forEach((show) => show(step));
  light?.(games[0].ran?.[Math.min(step, steps - 1)]);
  clock.textContent = `Step ${step} of ${steps}`;
  address.searchParams.set("step", step);
  // Browsers limit how often the address may change.
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", address), 250);
});
player.jump(Number(address.searchParams.get("step")) || 0);
for (const event of ["theme", "resize"]) (event === "theme" ? document : window).addEventListener(event, player.redraw);

choices.addEventListener("change", () => choices.requestSubmit());
startEditor(replay.dataset.board, games[0].size);
