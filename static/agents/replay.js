// The replay of episodes that were played elsewhere. The address holds the start and the step.
// A learner's inspector listens on #replay for "replay:step", whose detail is { index, detail }:
// the step, and what the learner attached to it.
import { remember, startPlayer } from "../player.js";
import { startEditor } from "./editor.js";
import { drawGame } from "./mind.js";
import { drawTree } from "./tree.js";

const [FASTEST_MS, LONGEST_MS] = [16, 30_000]; // For a step, and for playing a whole episode.
const byId = (id) => document.getElementById(id);
const { games, tree, board, trade_step } = JSON.parse(byId("replay-data").textContent);
const [holder, choices] = [byId("games"), byId("choices")];
const steps = Math.max(...games.map(({ actions }) => actions.length));
// A teacher's trial counts its steps from 1, and ends on its last choice.
const first = games[0].right ? 1 : 0;
if (board) remember({ board });

holder.classList.toggle("several", games.length > 1);
const panels = games.map((game) => {
  const panel = holder.appendChild(byId("game").content.firstElementChild.cloneNode(true));
  return drawGame(panel, game, first, (step) => player.jump(step));
});
const light = tree && drawTree(byId("tree"), tree);

function show(step) {
  const index = Math.min(step, games[0].actions.length - 1);
  panels.forEach((panel) => panel(step));
  light?.(games[0].ran?.[index]);
  byId("clock").textContent = `Step ${step + first} of ${games[0].trial_steps ?? steps}`;
  if (trade_step) byId("clock").textContent += [": before the trade", ": they trade memories", ": after the trade"][Math.sign(step - trade_step) + 1];
  holder.classList.toggle("trading", step === trade_step);
  if (choices) choices.elements.step.value = step + first;
  for (const part of document.querySelectorAll("[data-only-at]")) part.hidden = Number(part.dataset.onlyAt) !== index;
  byId("replay")?.dispatchEvent(new CustomEvent("replay:step", { detail: { index, detail: games[0].details?.[index] } }));
}
const player = startPlayer(steps - first, first ? 1100 : steps > 30 ? Math.max(FASTEST_MS, Math.min(200, LONGEST_MS / steps)) : 600, show, first);
for (const event of ["theme", "resize"]) (event === "theme" ? document : window).addEventListener(event, player.redraw);

// Until the first step is shown, a click would be lost.
document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".player :disabled").forEach((control) => (control.disabled = false)));
byId("end")?.addEventListener("click", () => player.jump(games[0].actions.length - first));
byId("to-trade")?.addEventListener("click", () => player.jump(trade_step));
choices?.addEventListener("change", () => choices.requestSubmit());
if (byId("editor")) startEditor(board, games[0].size);
