// A game by hand. The server plays the moves, so that the rules are the agents' own.
import { fetchJson } from "../live.js";
import { drawBoard, drawView, pointsInWords } from "./board.js";

const KEYS = { ArrowUp: "f", ArrowLeft: "l", ArrowRight: "r" };
const [page, said, ending, controls] = ["game", "said", "ending", "moves"].map((id) => document.getElementById(id));
const see = drawView(page.querySelector(".view"));
const steps = Number(page.dataset.steps);
let moves = "";
let over = false;

async function move(letter, stop = false) {
  if (over) return;
  const sent = (moves += letter);
  over = stop || moves.length === steps;
  const last = over;
  const game = await fetchJson(`?board=${page.dataset.board}&moves=${sent}`);
  if (sent !== moves || last !== over) return; // A later move has overtaken this one.
  if (!over) {
    see(game.sensors[moves.length]);
    said.textContent = `${steps - moves.length} moves left.`;
    return;
  }
  said.textContent = `You scored ${pointsInWords(game.points)} of 10. This is where you were.`;
  drawBoard(ending.querySelector(".board"), game)(moves.length);
  ending.hidden = false;
  controls.hidden = page.querySelector(".view").hidden = true;
}

controls.addEventListener("click", ({ target }) => target.matches("button") && move(target.dataset.move ?? "", target.id === "stop"));
document.addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.altKey || event.metaKey || over) return;
  event.preventDefault();
  move(KEYS[event.key]);
});
move("");
