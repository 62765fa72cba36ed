// The controls of a replay: #play, #back, #forward, the slider #step, and the keys.

/** Puts values into the address, and into the links and forms that lead to the same view of something else. */
export function remember(values) {
  if (!location.protocol.startsWith("http")) return; // A report or a notebook has no address to change.
  const address = new URL(location);
  const all = Object.entries({ ...Object.fromEntries(address.searchParams), ...values });
  address.search = new URLSearchParams(all.filter(([, value]) => value !== ""));
  if (address.href !== location.href) history.replaceState(null, "", address);
  for (const each of document.querySelectorAll("[data-keeps-view]")) {
    const name = each.matches("form") ? "action" : "href";
    each.setAttribute(name, each.getAttribute(name).split("?")[0] + address.search);
  }
}

/** Calls `show` with each step from 0 to `last` that the user asks for. The address counts steps from `first`. */
export function startPlayer(last, stepMs, show, first = 0) {
  const [slider, play, back, forward] = ["step", "play", "back", "forward"].map((id) => document.getElementById(id));
  let index = 0;
  let timer = null;
  let remembering;
  const rememberStep = () => remember({ step: index + first });
  slider.max = last;

  function go(step) {
    index = slider.value = Math.max(0, Math.min(last, Math.floor(step)));
    if (index === last) pause();
    show(index);
    // Browsers limit how often the address may change.
    clearTimeout(remembering);
    remembering = setTimeout(rememberStep, 250);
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
  // What is about to be clicked may read the address. A dialog, such as Share, is about the step now shown.
  for (const event of ["pointerdown", "click"]) document.addEventListener(event, rememberStep, true);
  document.addEventListener("click", ({ target }) => target.closest("[data-opens]") && pause());
  // By then an inspector's module has run too, and is listening.
  document.addEventListener("DOMContentLoaded", () => jump(Number(new URL(location).searchParams.get("step")) - first || 0));
  return { jump, redraw: () => show(index) };
}
