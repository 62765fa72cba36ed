// The live leaderboard, deadlines in the visitor's own time zone, and the form that sets an assignment.
const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const STYLE = { weekday: "long", hour: "2-digit", minute: "2-digit" };

// The page stays live for as long as it is open, so a part is replaced only if it has changed: focus and selections last.
const served = new Map([...document.querySelectorAll("[hx-swap-oob]:not(#refresh)")].map((part) => [part.id, part.textContent]));
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  const [{ id }, text] = [detail.target, detail.fragment.textContent];
  if (!served.has(id)) return;
  detail.shouldSwap = text !== served.get(id);
  served.set(id, text);
});

function addOwnTimes() {
  for (const time of document.querySelectorAll("time[data-zone]")) {
    const [theirs, ours] = [time.dataset.zone, ownZone].map((timeZone) => new Date(time.dateTime).toLocaleString("en-GB", { ...STYLE, timeZone }));
    if (theirs !== ours) time.append(`, which is ${ours} where you are`);
    delete time.dataset.zone;
  }
}
addOwnTimes();
document.addEventListener("htmx:oobAfterSwap", addOwnTimes);

// As the served value, so that it is no draft; and never over one that a draft has restored.
const zones = document.querySelector("[data-guesses-zone] [name=time_zone]");
const canonical = (zone) => {
  try {
    return Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone; // Browsers say Calcutta for Kolkata.
  } catch {
    return zone;
  }
};
if (zones && !document.querySelector(".notice.draft[role=status]")) {
  const options = [...zones.options];
  const own = options.find(({ value }) => value === ownZone) ?? options.find(({ value }) => canonical(value) === ownZone);
  if (own) options.forEach((option) => (option.defaultSelected = option === own));
}

const task = document.getElementById("world");
const showTask = () => document.querySelectorAll("[data-task]").forEach((part) => (part.hidden = part.dataset.task !== task.value));
if (task) {
  task.addEventListener("input", showTask);
  showTask();
}
