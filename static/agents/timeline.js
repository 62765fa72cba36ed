// Any episode as a table: what was sensed, done and earned at each step.
import { add, figure, signed } from "./parts.js";

const PAGE = 50; // Steps in the table at once.

/** Returns a function that marks a step. Steps are numbered from `first`, and a click on one calls `jump`. */
export function drawTimeline(holder, game, first, jump) {
  const { names, sensors, actions, rewards, right } = game;
  const outcome = (step) => (right ? (actions[step] === right[step] ? "right" : "wrong") : rewards[step] > 0 ? "right" : rewards[step] < 0 ? "wrong" : "");
  const rows = game.lines?.map(([name, values]) => [name, (step) => values[step]]) ?? [
    ...names.sensors.map((name, sense) => [name, (step) => sensors[step][sense]]),
    ["Action", (step) => names.actions[actions[step]]],
    ["Reward", (step) => (rewards[step] ? signed(rewards[step]) : figure(0)), outcome],
  ];
  if (right) rows.push(["Its door", (step) => (step in actions ? `${actions[step]} ${actions[step] === right[step] ? "✓" : "✕"}` : ""), outcome]);
  holder.addEventListener("click", ({ target }) => target.dataset.step && jump(Number(target.dataset.step)));
  let from = null;
  return (now) => {
    if (from !== now - (now % PAGE)) {
      from = now - (now % PAGE);
      holder.replaceChildren();
      const table = add(holder, "table");
      for (const [name, value, kind] of [["Step", (step) => step + first], ...rows]) {
        const row = add(table, "tr");
        add(row, "th", { scope: "row", textContent: name });
        for (let step = from; step < Math.min(from + PAGE, (right ?? actions).length); step++) add(row, "td", { textContent: value(step), className: kind?.(step) ?? "" }).dataset.step = step;
      }
    }
    for (const cell of holder.querySelectorAll("td")) cell.classList.toggle("now", Number(cell.dataset.step) === now);
    holder.scrollLeft = holder.querySelector(".now").offsetLeft - holder.clientWidth * 0.65;
  };
}
