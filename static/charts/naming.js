// New names for a figure and its groups. The address holds them, so a link or a reload keeps them.
import { asLabel, asText } from "./fitting.js";

const LONGEST_NAME = 120;
const LONGEST_ADDRESS = 4000; // The server takes no longer one.
const asked = (key) => new URLSearchParams(location.search).get(key);
const titleKey = (chart) => `title-${chart.dataset.chart}`;
export const sourceOf = (chart) => chart.querySelector("figcaption").dataset.figure;
export const titleOf = (chart) => asked(titleKey(chart)) ?? chart.dataset.title;

export function renamedFigure(chart) {
  const { data, layout, names } = JSON.parse(sourceOf(chart));
  const renamed = (label) => asLabel((Object.hasOwn(names, label) && asked(names[label])?.trim()) || "") || label;
  for (const trace of data) if (trace.name) trace.name = renamed(trace.name);
  if (layout.yaxis?.ticktext) layout.yaxis.ticktext = layout.yaxis.ticktext.map(renamed);
  return { data, layout };
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function askForNames(chart) {
  if (document.querySelector("dialog[open]")) return;
  const groups = Object.entries(JSON.parse(sourceOf(chart)).names).map(([label, key]) => [key, asText(label), asText(label)]);
  const fields = [[titleKey(chart), "Title", chart.dataset.title], ...groups].map(([key, label, first]) => {
    const input = element("input", { type: "text", id: key, value: asked(key) ?? first });
    input.dataset.longest = Math.max(LONGEST_NAME, first.length);
    return { key, first, input, row: element("div", { className: "field" }, element("label", { htmlFor: key, className: "name" }, label), input) };
  });
  const problem = element("p", { className: "problem", role: "alert" });
  const reset = element("button", { type: "button", onclick: () => fields.forEach(({ input, first }) => (input.value = first)) }, "Reset");
  const cancel = element("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const help = element("p", { className: "help" }, "The page's address keeps these names. An export with a blank title has none.");
  const actions = element("div", { className: "actions" }, element("button", { className: "primary" }, "Use these names"), reset, cancel);
  const form = element("form", { autocomplete: "off" }, ...fields.map(({ row }) => row), help, problem, actions);
  const dialog = element("dialog", { ariaLabel: "Rename", onclose: () => dialog.remove() }, element("h2", {}, "Rename"), form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const address = new URL(location);
    address.hash = "";
    for (const { key, first, input } of fields) {
      input.value.trim() === first ? address.searchParams.delete(key) : address.searchParams.set(key, input.value.trim());
    }
    if (address.href.length > LONGEST_ADDRESS) return problem.replaceChildren("Together these names are too long for an address. Shorten some.");
    dialog.close();
    location.assign(address);
  });
  document.body.appendChild(dialog).showModal();
}
