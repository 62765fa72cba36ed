// The controls of a replay: #play, #back, #forward, the slider #step, and the keys.

/** Calls `show` with each step from 0 to `last` that the user asks for. */
export function startPlayer(last, stepMs, show) {
  const [slider, play, back, forward] = ["step", "play", "back", "forward"].map((id) => document.getElementById(id));
  let index = 0;
  let timer = null;
  slider.max = last;

  function go(step) {
    index = slider.value = Math.max(0, Math.min(last, Math.floor(step)));
    if (index === last) pause();
    show(index);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function jump(step) {
    pause();
    go(step);
  }

  function toggle() {
    if (timer) return pause();
    play.textContent = "Pause";
    timer = setInterval(() => go(index + 1), stepMs);
    go(index === last ? 0 : index + 1);
  }

  play.addEventListener("click", toggle);
  back.addEventListener("click", () => jump(index - 1));
  forward.addEventListener("click", () => jump(index + 1));
  slider.addEventListener("input", () => jump(slider.value));
  document.addEventListener("keydown", (event) => {
    const keys = { " ": toggle, ArrowLeft: () => jump(index - 1), ArrowRight: () => jump(index + 1) };
    const taken = event.key === " " ? "button, summary, select, dialog, [type=checkbox]" : "input, select, dialog, [tabindex]";
    if (!keys[event.key] || event.altKey || event.metaKey || event.target.closest(taken)) return;
    event.preventDefault();
    keys[event.key]();
  });
  return { jump, redraw: () => show(index) };
}
