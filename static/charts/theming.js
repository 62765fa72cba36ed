// A figure's colours and type: the page's, or those of print.

/** A CSS colour, such as var(--ink), as the rgb() that Plotly needs. */
export function computed(colour, scheme = "") {
  const probe = document.body.appendChild(document.createElement("i"));
  Object.assign(probe.style, { colorScheme: scheme, color: colour });
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function template(font) {
  const axis = { gridcolor: "var(--line)", zerolinecolor: "var(--edge)", automargin: true, ticklabelstandoff: 4, title: { standoff: 8, font } };
  return {
    layout: {
      font: { ...font, color: "var(--ink)" },
      paper_bgcolor: "var(--card)",
      plot_bgcolor: "var(--card)",
      margin: { l: 8, r: 14, t: 8, b: 8 },
      xaxis: axis,
      yaxis: axis,
      // A legend's line is long enough to show its dash, and the legend never scrolls.
      legend: { orientation: "h", xref: "container", yref: "container", x: 0, y: 1, yanchor: "top", tracegroupgap: 0, itemwidth: 50, maxheight: 1e5 },
      hoverlabel: { bgcolor: "var(--card)", bordercolor: "var(--edge)", font: { color: "var(--ink)" }, namelength: -1 },
      // On a touch screen a drag should scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    },
  };
}

/** With the template, and each var(--name) filled in. A blank scheme is the page's. */
export function themed({ data, layout }, font, scheme = "") {
  const colours = {};
  const isColour = (key, value) => key !== "name" && typeof value === "string" && /^var\(--[\w-]+\)$/.test(value);
  const resolve = (key, value) => (isColour(key, value) ? (colours[value] ??= computed(value, scheme)) : value);
  return JSON.parse(JSON.stringify({ data, layout: { template: template(font), uirevision: "kept", ...layout } }), resolve);
}
