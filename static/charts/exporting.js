// A figure for print: on white, a column wide, in 8 point type, whatever the page looks like.
import { drawFitted, wrapped } from "./fitting.js";
import { renamedFigure, titleOf } from "./naming.js";
import { themed } from "./theming.js";

const PIXELS_AN_INCH = 96;
const COLUMN_INCHES = 3.5;
const PNG_DOTS_AN_INCH = 600;
const FONT = { family: "Helvetica, Arial, 'Liberation Sans', sans-serif", size: 11 };
const TITLE = { ...FONT, size: 12, line: 15 };

/** In pixels, without the legend. Rows bring their own height, and many lines need room to part. */
function leastHeight(chart, { data, layout }) {
  const asked = parseFloat(chart.querySelector(".plot").style.minHeight || 0) * FONT.size;
  const lines = data.filter((trace) => trace.showlegend !== false && trace.visible !== false).length;
  return Math.max(asked, layout.yaxis?.ticktext ? 110 : 215 + 7 * Math.min(lines, 16));
}

async function plotted(chart, width) {
  const figure = themed(renamedFigure(chart), FONT, "light");
  // What the reader has hidden or shown with the legend stays so.
  chart.querySelector(".plot").data?.forEach(({ visible }, place) => figure.data[place] && (figure.data[place].visible = visible));
  for (const trace of figure.data) {
    if (trace.visible === "legendonly") trace.visible = false;
    if (trace.line?.width) trace.line.width *= 0.7;
    if (typeof trace.marker?.size === "number") trace.marker.size *= 0.8;
  }
  const plot = document.body.appendChild(document.createElement("div"));
  plot.style.cssText = "position: fixed; left: -200vw; top: 0";
  try {
    const height = await drawFitted(plot, figure, { staticPlot: true }, { width, height: leastHeight(chart, figure), font: FONT });
    const image = await Plotly.toImage(plot, { format: "svg", width, height, imageDataOnly: true });
    return { svg: new DOMParser().parseFromString(image, "image/svg+xml").documentElement, height };
  } finally {
    Plotly.purge(plot);
    plot.remove();
  }
}

/** The title goes above Plotly's drawing, which would set it over a tall legend. */
async function printed(chart) {
  const width = Math.round(PIXELS_AN_INCH * COLUMN_INCHES);
  const { svg, height } = await plotted(chart, width);
  const lines = titleOf(chart) ? wrapped(titleOf(chart), (width - 16) / 1.1, TITLE) : []; // Bold is wider.
  const top = lines.length && lines.length * TITLE.line + 6;
  const part = (tag, attributes, text = "") => {
    const made = Object.assign(document.createElementNS(svg.namespaceURI, tag), { textContent: text });
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const drawing = part("g", { transform: `translate(0,${top})` });
  drawing.append(...svg.childNodes);
  const type = { x: 8, fill: "#000", "font-family": TITLE.family, "font-size": TITLE.size, "font-weight": "bold" };
  const title = lines.map((line, place) => part("text", { ...type, y: (place + 1) * TITLE.line }, line));
  svg.append(part("rect", { width, height: height + top, fill: "#fff" }), ...title, drawing);
  svg.setAttribute("viewBox", `0 0 ${width} ${height + top}`);
  svg.setAttribute("width", `${width / PIXELS_AN_INCH}in`);
  svg.setAttribute("height", `${(height + top) / PIXELS_AN_INCH}in`);
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

async function rastered(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const [width, height] = [image.width, image.height].map((pixels) => Math.round((pixels * PNG_DOTS_AN_INCH) / PIXELS_AN_INCH));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  URL.revokeObjectURL(image.src);
  return new Promise((done) => canvas.toBlob(done));
}

export async function download(chart, format) {
  const svg = await printed(chart);
  const href = URL.createObjectURL(format === "png" ? await rastered(svg) : svg);
  Object.assign(document.createElement("a"), { href, download: `${chart.dataset.chart}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
