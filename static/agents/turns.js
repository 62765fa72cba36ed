// A small world played by hand. The lab plays the moves, and tells only what is sensed until the episode ends.
import { fetchJson } from "../live.js";
import { remember } from "../player.js";
import { SUITS } from "./cards.js";
import { DRAWINGS } from "./drawings.js";
import { add, figure } from "./parts.js";

const byId = (id) => document.getElementById(id);
const { rules, episode, turn: firstTurn } = JSON.parse(byId("game-data").textContent);
const drawing = DRAWINGS.get(rules.drawing);
const isCounting = rules.actions[0] === "0";
const keys = rules.actions.map((name) => name.match(/\d+$/)?.[0] ?? name[0]);
const ARROWS = { ArrowLeft: "l", ArrowRight: "r" };
let turn = firstTurn;
let typed = ""; // The first digits of a count.
let queue = Promise.resolve();
let waiting = 0;

/** Keys and clicks take effect in order, each on the turn that it finds. */
function inTurn(act) {
  waiting += 1;
  queue = queue.then(() => turn.game || act()).finally(() => (waiting -= 1));
}

async function goTo(step, moves = turn.moves) {
  const address = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries({ episode, step, moves: moves.join("-"), part: "turn" })) address.set(name, value);
  turn = await fetchJson(`?${address}`);
  typed = "";
  show();
}

const answer = (action) => turn.is_asking && goTo(turn.step + 1, [...turn.moves, action]);
const next = () => turn.is_asking || goTo(turn.step + 1);

/** A key acts as soon as no other can be meant. */
function press(key) {
  if (!turn.is_asking) return key === "Enter" && next();
  typed = key === "Backspace" ? "" : key === "Enter" ? typed : typed + key;
  const possible = keys.filter((each) => each.startsWith(typed));
  if (keys.includes(typed) && (key === "Enter" || possible.length === 1)) return answer(keys.indexOf(typed));
  if (!possible.length) typed = "";
  showTyped();
}

function showTyped() {
  byId("typed").textContent = !isCounting ? "" : typed ? `${typed}… Press Enter, or another digit.` : "Or type the number.";
}

let remembering;
function show() {
  // Browsers limit how often the address may change, and a held key is fast.
  clearTimeout(remembering);
  remembering = setTimeout(() => remember({ episode, step: turn.step, moves: turn.moves.join("-") }), turn.is_asking === false && turn.step ? 250 : 0);
  if (turn.game) return showEnding(turn.game);
  byId("said").textContent = drawing.sight(byId("sight"), rules, turn.seen, turn.step);
  [byId("moves").hidden, byId("waiting").hidden] = [!turn.is_asking, turn.is_asking];
  showTyped();
}

function showEnding(game) {
  const right = game.answers && `, with ${game.rewards.filter((reward) => reward > 0).length} of ${turn.moves.length} right`;
  byId("said").textContent = `You scored ${figure(game.points)}${right ?? " a round"}.`;
  const [slider, look] = [byId("ending").querySelector("input"), drawing.replay(byId("ending").querySelector(".drawing"), game)];
  slider.value = slider.max = rules.steps - 1;
  slider.addEventListener("input", () => look(Number(slider.value)));
  look(rules.steps - 1);
  byId("sight").hidden = byId("controls").hidden = true;
  byId("ending").hidden = false;
}

rules.actions.forEach((name, action) => {
  const button = add(byId("moves"), "button", { textContent: `${SUITS[name] ?? ""} ${name}`.trim() });
  if (!isCounting) add(button, "kbd", { textContent: keys[action], ariaHidden: true });
  button.addEventListener("click", () => inTurn(() => answer(action)));
});
byId("next").addEventListener("click", () => inTurn(next));
byId("run")?.addEventListener("click", () => inTurn(() => goTo(rules.steps - 1)));
document.addEventListener("keydown", (event) => {
  const key = ARROWS[event.key] ?? (event.key.length > 1 ? event.key : event.key.toLowerCase());
  const isPress = key === " " || (key === "Enter" && !typed); // Of whatever has the focus.
  if (turn.game || event.altKey || event.ctrlKey || event.metaKey || event.target.closest("form, dialog")) return;
  if ((isPress && event.target.closest("a, button, summary")) || !/^([a-z\d ]|Enter|Backspace)$/.test(key)) return;
  event.preventDefault();
  if (!event.repeat) inTurn(() => press(key === " " ? "Enter" : key));
  else if (isPress && !waiting) inTurn(next);
});
show();
