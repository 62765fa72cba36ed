// One agent's panel in a replay: its world, what it senses, does and earns, and its memory.
import { drawBoard, drawView, pointsInWords } from "./board.js";
import { DRAWINGS } from "./drawings.js";
import { drawMaze } from "./maze.js";
import { drawMemory } from "./memory.js";
import { add, figure, signed } from "./parts.js";
import { drawTimeline } from "./timeline.js";

const NO_ANSWER = 255;
const MOVES = ["↑ It goes forward.", "↺ It turns left.", "↻ It turns right."];

/** Returns a function that shows a step. Steps are numbered from `first`, and a click on one calls `jump`. */
export function drawGame(panel, game, first, jump) {
  const part = (name) => panel.querySelector(name);
  const { names, sensors, actions, rewards, right } = game;
  const isBoard = game.drawing === "board" && game.squares;
  const scene = isBoard ? drawBoard(add(part(".scene"), "div", { className: "board" }), game) : part(".maze-graph") && drawMaze(part(".maze-graph"), game);
  const drawing = DRAWINGS.get(game.drawing)?.replay(part(".drawing"), game);
  const see = isBoard ? drawView(part(".view")) : null;
  const timeline = isBoard ? null : drawTimeline(part(".timeline"), game, first, jump);
  const outputs = game.strengths && drawOutputs(part(".outputs"), game);
  const memory = drawMemory(panel, game, jump);
  let sum = 0;
  const sums = rewards.map((reward) => Number((sum += reward).toFixed(4)));
  part("h2").textContent = right ? game.title : `${game.title}: ${isBoard ? pointsInWords(game.points) : `score ${figure(game.points)}`}`;
  return (step) => {
    const [last, isOver] = [Math.min(step, actions.length - 1), step >= actions.length];
    scene?.(Math.min(step, actions.length));
    drawing?.(last);
    see?.(sensors[last]);
    timeline?.(last);
    outputs?.(last);
    memory(last, isOver);
    const choice = game.answers?.[last] === NO_ANSWER ? "No answer is asked for." : `It chooses ${names.actions[actions[last]]}.`;
    const does = (game.outputs ? `Output ${game.outputs[last]}: ` : "") + (isBoard ? MOVES[actions[last]] : choice);
    const sensed = isBoard ? "this, facing up" : names.sensors.map((name, sense) => `${name} = ${sensors[last][sense]}`).join(", ");
    part(".senses").classList.toggle("over", isOver && !right);
    part(".sensed").textContent = game.sensed?.[last] ?? `It senses ${sensed}.`;
    part(".does").textContent = game.said?.[last] ?? (isOver ? "The game is over." : does);
    if (right) part(".does").className = `does ${actions[last] === right[last] ? "right" : "wrong"}`;
    else part(".earns").textContent = `Reward ${signed(rewards[last])}; ${figure(sums[last])} so far.`;
  };
}

/** A bar for the strength of each action, beside the teacher's. */
function drawOutputs(holder, { strengths, names, actions, right }) {
  return (step) => {
    holder.replaceChildren();
    strengths[step].forEach((strength, action) => {
      add(holder, "span", { textContent: names.actions[action] });
      const outcome = action !== actions[step] ? "" : action === right[step] ? "right" : "wrong";
      add(add(holder, "span", { className: `bar ${outcome}` }), "i").style.setProperty("--value", strength);
      add(holder, "span", { textContent: strength.toFixed(2) });
      add(holder, "span", action === right[step] ? { className: "tag", textContent: "teacher" } : {});
    });
  };
}
