// Mona's inspector: receptors and motors along the bottom, and mediators above their events.
import { svg } from "../agents/board.js";

const picture = document.getElementById("mona");
const says = document.getElementById("mona-says");
const [PITCH, TIER, OVAL] = [62, 105, 24];
const reach = ({ kind, label }) => (kind === "mediator" ? label.length * 3.5 + 18 : 16);

/** Each mediator stands over the middle of its events, pushed right where it would touch another. */
function layOut(neurons) {
  const top = Math.max(0, ...neurons.map(({ level }) => level ?? 0));
  const places = new Map();
  const simple = neurons.filter(({ kind }) => kind !== "mediator");
  const rowWidth = (level) => neurons.filter((each) => each.level === level).reduce((sum, each) => sum + 2 * reach(each) + 14, 0);
  const width = Math.max(simple.length * PITCH, 720, ...[...Array(top + 1).keys()].map(rowWidth));
  simple.forEach(({ id }, at) => places.set(id, [((at + 0.5) * width) / simple.length, (top + 1.3) * TIER + 34]));
  for (let level = 0; level <= top; level++) {
    const middle = ({ events }) => (places.get(events[0])[0] + places.get(events.at(-1))[0]) / 2;
    let [taken, left] = [0, rowWidth(level)];
    for (const each of neurons.filter((neuron) => neuron.level === level).sort((a, b) => middle(a) - middle(b))) {
      const x = Math.min(Math.max(middle(each) - reach(each), taken + 7), width - left + 7) + reach(each);
      places.set(each.id, [x, (top - level) * TIER + 34]);
      [taken, left] = [x + reach(each) + 7, left - 2 * reach(each) - 14];
    }
  }
  const height = (top + 1.3) * TIER + 95;
  picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
  picture.style.setProperty("--width", `${width}px`);
  return places;
}

function draw({ neurons, flow }) {
  const places = layOut(neurons);
  const byId = new Map(neurons.map((neuron) => [neuron.id, neuron]));
  // Lines run between the facing edges of two neurons.
  const edge = (of, towards) => [places.get(of)[0], places.get(of)[1] + Math.sign(places.get(towards)[1] - places.get(of)[1]) * (byId.get(of).events ? OVAL - 2 : 16)];
  const along = (from, to, share) => edge(from, to).map((start, axis) => start + (edge(to, from)[axis] - start) * share);
  const line = ([x1, y1], [x2, y2], more) => svg("line", { x1, y1, x2, y2, ...more }, picture);
  const words = (text, x, y, kind, parent = picture) => (svg("text", { x, y, class: kind }, parent).textContent = text);
  picture.replaceChildren();
  const mediators = neurons.filter(({ events }) => events);
  for (const { id, events, expects } of mediators) {
    for (const event of new Set(events)) line(edge(id, event), edge(event, id), { class: `link${event === events[expects] ? " expected" : ""}` });
  }
  for (const [from, to] of flow) {
    const length = Math.hypot(...edge(from, to).map((start, axis) => start - edge(to, from)[axis]));
    const [start, end] = [edge(from, to), along(from, to, 1 - 13 / length)];
    line(start, end, { class: "flow", "stroke-width": 1.5 + 4.5 * Math.sqrt(Math.min(1, byId.get(to).motive)) });
    const turn = (Math.atan2(end[1] - start[1], end[0] - start[0]) * 180) / Math.PI;
    svg("path", { d: "M-2 -8 13 0-2 8Z", class: "flow-head", transform: `translate(${end}) rotate(${turn})` }, picture);
  }
  for (const [from, to] of flow) words(byId.get(to).motive.toPrecision(2), ...along(from, to, 0.55), "amount");
  for (const { id, events, expects } of mediators) words("*", ...along(id, events[expects], 0.28), "star");
  for (const neuron of neurons) {
    const { id, kind, label, fired, expects, enablement, goal } = neuron;
    const group = svg("g", { class: `${fired ? "fired" : ""} ${expects ? "armed" : ""}`, transform: `translate(${places.get(id)})` }, picture);
    svg("title", {}, group).textContent = `${label}: motive ${neuron.motive}`;
    for (const [grown, name] of fired ? [[4, "ring"], [0, "shape"]] : [[0, "shape"]]) {
      const [size, tip] = [14 + 1.7 * grown, kind === "motor" ? 1 : -1];
      if (kind === "mediator") svg("rect", { x: -reach(neuron) - grown, y: -OVAL + 3 - grown, width: 2 * (reach(neuron) + grown), height: 2 * (OVAL - 3 + grown), rx: OVAL, class: name }, group);
      else svg("path", { d: `M0 ${tip * size}L${size} ${-tip * size * 0.62}H${-size}Z`, class: name }, group);
    }
    words(label, 0, kind === "mediator" ? -2 : 37, "", group);
    if (kind === "mediator") words(`no. ${id}, enablement ${enablement.toFixed(2)}`, 0, 13, "small", group);
    if (goal) words("need", 0, 52, "small", group);
  }
  const chain = flow.map(([, to]) => byId.get(to));
  const driver = chain.findLast(({ events }) => events);
  const bridge = mediators.find(({ level, expects, events }) => level && expects && chain.some(({ id }) => id === events[1]));
  says.textContent =
    (bridge ? `The bridge “${bridge.label}” has seen its cause, and holds its effect at an enablement of ${byId.get(bridge.events[1]).enablement.toFixed(2)}. ` : "") +
    (driver ? `“${driver.label}” drives the motor ${chain.at(-1).label}.` : "No motive reaches a motor: she has learned nothing that applies here.");
}

document.getElementById("replay").addEventListener("replay:step", ({ detail }) => draw(detail.detail));
