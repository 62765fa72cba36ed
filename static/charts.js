// Draws each figure.chart from its caption's data-figure, again whenever that or the theme changes.
const CONFIG = { responsive: true, displayModeBar: false, showSendToCloud: false, showTips: true };
const POINT = "987654321"; // As in charts.py.
const drawn = new WeakMap();
const inView = new Set();
// Plotly comes apart from the page, whose buttons would otherwise do nothing until it had.
if (!window.Plotly) await new Promise((done) => document.getElementById("plotly")?.addEventListener("load", done));

/** A CSS colour, such as var(--ink), as the rgb() that Plotly needs. */
function computed(colour) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = colour;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function themed(figure) {
  const colours = {};
  const resolve = (_, value) => (/^var\(--[\w-]+\)$/.test(typeof value === "string" ? value : "") ? (colours[value] ??= computed(value)) : value);
  return JSON.parse(JSON.stringify(figure), resolve);
}

function template() {
  const axis = { gridcolor: "var(--line)", zerolinecolor: "var(--edge)", automargin: true, ticklabelstandoff: 4, title: { standoff: 8 } };
  return {
    layout: {
      font: { family: getComputedStyle(document.body).fontFamily, size: 13, color: "var(--ink)" },
      paper_bgcolor: "var(--card)",
      plot_bgcolor: "var(--card)",
      margin: { l: 8, r: 14, t: 8, b: 8 },
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", tracegroupgap: 0 },
      hoverlabel: { bgcolor: "var(--card)", bordercolor: "var(--edge)", font: { color: "var(--ink)" }, namelength: -1 },
      // On a touch screen a drag should scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    },
  };
}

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
  const source = chart.querySelector("figcaption").dataset.figure;
  const look = source + computed("var(--card)");
  if (drawn.get(plot) === look) return;
  const first = !drawn.has(plot);
  drawn.set(plot, look);
  const { data, layout } = JSON.parse(source);
  const figure = themed({ data, layout: { template: template(), uirevision: "kept", ...layout } });
  await Plotly.react(plot, figure.data, figure.layout, CONFIG);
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

/** Figures out of sight wait while the page is live, because drawing takes processor time from the workers. */
function refresh() {
  const charts = document.querySelectorAll("figure.chart");
  charts.forEach((chart) => watcher.observe(chart));
  (document.querySelector("#refresh[hx-get]") ? inView : charts).forEach(draw);
}

document.addEventListener("click", async ({ target }) => {
  const format = target.dataset.export;
  if (!format) return;
  const chart = target.closest("figure.chart");
  await draw(chart);
  const size = { width: 900, height: 540, scale: format === "png" ? 2 : 1 };
  Plotly.downloadImage(chart.querySelector(".plot"), { format, filename: chart.dataset.chart, ...size });
});
document.addEventListener("htmx:afterSettle", refresh);
document.addEventListener("theme", refresh);
refresh();
