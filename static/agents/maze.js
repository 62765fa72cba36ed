// The agent's place in a maze that the server has drawn.
const GOAL = -2; // Past the exit.

/** Returns a function that shows the room before a step, and the door tried in it. */
export function drawMaze(graph, { rooms, actions, right, links, open, last_room }) {
  links?.forEach((door, link) => graph.querySelector(`.arc:not(.walked)[data-door="${door}"]`)?.classList.toggle("shut", !open[0][link]));
  const marker = graph.querySelector(".marker");
  return (step) => {
    const at = right ? Math.min(step, actions.length - 1) : step; // A failed trial ends where it failed.
    const [room, chosen, wanted] = [rooms[at] > last_room ? GOAL : rooms[at], actions[at], (right ?? actions)[at]];
    for (const arc of graph.querySelectorAll(".arc")) {
      arc.classList.toggle("right", arc.dataset.door === `${room}:${wanted}`);
      arc.classList.toggle("wrong", arc.dataset.door === `${room}:${chosen}` && chosen !== wanted);
    }
    const place = graph.querySelector(`[data-room="${room}"]`)?.transform.baseVal[0].matrix;
    if (place) marker.style.translate = `${place.e}px ${place.f}px`;
    marker.classList.toggle("wrong", chosen !== wanted);
  };
}
