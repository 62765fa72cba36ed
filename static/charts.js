// Draws each figure.chart from its caption's data-figure, again whenever that, the theme or its width changes.
import { download } from "./charts/exporting.js";
import { drawFitted } from "./charts/fitting.js";
import { askForNames, renamedFigure, sourceOf, titleOf } from "./charts/naming.js";
import { computed, themed } from "./charts/theming.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: true };
const POINT = "987654321"; // As in charts.py.
const drawn = new WeakMap();
const inView = new Set();
// Plotly comes apart from the page, whose buttons would otherwise do nothing until it had.
if (!window.Plotly) await new Promise((done) => document.getElementById("plotly")?.addEventListener("load", done));

const linkedPoint = ({ points }) => points.find((point) => point.data.meta?.href);

/** A link to the same page changes the choices that it names, and keeps the others. */
function follow(href) {
  const address = new URL(href, location);
  if (address.pathname === location.pathname) {
    address.search = new URLSearchParams(Object.fromEntries([...new URLSearchParams(location.search), ...address.searchParams]));
  }
  location.assign(address);
}

async function draw(chart) {
  const plot = chart.querySelector(".plot");
  const width = plot.clientWidth;
  const look = sourceOf(chart) + computed("var(--card)") + width;
  if (!width) return; // It is hidden.
  if (drawn.get(plot) === look) return;
  const first = !drawn.has(plot);
  drawn.set(plot, look);
  if (first && titleOf(chart) && titleOf(chart) !== chart.dataset.title) chart.querySelector("h2").textContent = plot.ariaLabel = titleOf(chart);
  const font = { family: getComputedStyle(document.body).fontFamily, size: 13 };
  const height = parseFloat(getComputedStyle(plot).minHeight);
  await drawFitted(plot, themed(renamedFigure(chart), font), CONFIG, { width, height, font });
  if (!first) return;
  plot.on("plotly_hover", (event) => plot.classList.toggle("linked", Boolean(linkedPoint(event))));
  plot.on("plotly_unhover", () => plot.classList.remove("linked"));
  plot.on("plotly_click", (event) => {
    const point = linkedPoint(event);
    if (point) follow(point.data.meta.href.replace(POINT, point.customdata));
  });
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) isIntersecting ? inView.add(target) : inView.delete(target);
  inView.forEach(draw);
});

const resizing = new ResizeObserver((entries) => {
  const charts = entries.map(({ target }) => target).filter((chart) => inView.has(chart) || drawn.has(chart.querySelector(".plot")));
  requestAnimationFrame(() => charts.forEach(draw));
});

/** Figures out of sight wait while the page is live, because drawing takes processor time from the workers. */
function refresh() {
  const charts = document.querySelectorAll("figure.chart");
  for (const chart of charts) for (const observer of [watcher, resizing]) observer.observe(chart);
  (document.querySelector("#refresh[hx-get]") ? inView : charts).forEach(draw);
}

document.addEventListener("click", ({ target, detail }) => {
  const chart = target.closest("figure.chart");
  if (target.dataset.export && detail < 2) download(chart, target.dataset.export);
  if (chart && "rename" in target.dataset) askForNames(chart);
});
document.addEventListener("htmx:afterSettle", refresh);
document.addEventListener("theme", refresh);
refresh();
