// Plotly wraps no text and never grows, so long names are wrapped here, and the height follows the content.
const LINE = 1.3; // Plotly's line spacing.
const legends = new WeakMap();
const ruler = document.createElement("canvas").getContext("2d");

/** A label as plain text, and back. Labels are Plotly's subset of HTML. */
export const asText = (label) => new DOMParser().parseFromString(label, "text/html").body.textContent;
export const asLabel = (text) => text.replace(/[&<>]|%(?={)/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** The lines of a text. A word that is too long for one is broken. */
export function wrapped(text, width, { size, family }) {
  ruler.font = `${size}px ${family}`;
  const fits = (line) => ruler.measureText(line.trimEnd()).width <= width;
  const lines = [""];
  // A setting stays with its value, if they fit.
  const words = (text.match(/\S+( = \S+)?\s*/g) ?? []).flatMap((each) => (fits(each) ? [each] : each.match(/\S+\s*/g)));
  for (const word of words) {
    for (const piece of fits(word) ? [word] : [...word]) {
      if (lines.at(-1) && !fits(lines.at(-1) + piece)) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trim());
}

/** Wraps the figure's names for this width, and gives the least height that its rows need. */
export function wrapNames({ data, layout }, width, font) {
  const wrap = (label, room) => {
    const lines = wrapped(asText(label), room, font);
    return lines.length > 1 ? lines.map(asLabel).join("<br>") : label;
  };
  for (const trace of data) if (trace.name) trace.name = wrap(trace.name, width - 90);
  const { ticktext, range } = layout.yaxis ?? {};
  if (layout.xaxis?.title?.text) layout.xaxis.title.text = wrap(layout.xaxis.title.text, width * (ticktext ? 0.55 : 0.8));
  if (!ticktext?.length) return 0;
  layout.yaxis.ticktext = ticktext.map((label) => wrap(label, width * 0.42));
  const lines = Math.max(...layout.yaxis.ticktext.map((label) => label.split("<br>").length));
  return Math.max(ticktext.length, range ? Math.abs(range[1] - range[0]) : 0) * (lines * LINE + 0.8) * font.size;
}

/** Draws it so that the legend adds to `height`, and its rows have theirs. */
export async function drawFitted(plot, figure, config, { width, height, font }) {
  const rows = wrapNames(figure, width, font);
  const least = Math.max(height, rows + 5 * font.size);
  const legendHeight = () => Math.ceil(plot.querySelector(".legend .bg")?.getAttribute("height") ?? 0);
  // Plotly fails if a legend leaves no room, so a new one is first given a row for each of its lines.
  const names = figure.data.filter((trace) => trace.showlegend !== false).map(({ name }) => name ?? "");
  const legend = JSON.stringify([width, names]);
  const guess = legends.get(plot) === legend ? legendHeight() : 2 * font.size * names.join("<br>").split("<br>").length;
  legends.set(plot, legend);
  await Plotly.react(plot, figure.data, { ...figure.layout, width, height: least + guess }, config);
  if (legendHeight() !== guess) await Plotly.relayout(plot, { height: least + legendHeight() });
  return least + legendHeight();
}
