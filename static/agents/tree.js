// A program as a tree that grows to the right. Functions fold, and the nodes that ran in a step are lit.
import { svg } from "./board.js";

const ROW = 21;
const GAP = 14;
const LETTER = 7.3;

/** Returns a function that takes the numbers of the nodes that ran, or nothing if they are not known. */
export function drawTree(holder, { labels, arities }) {
  const [follow, unfold, smaller, larger, fit] = ["follow", "unfold", "smaller", "larger", "fit"].map((id) => document.getElementById(id));
  let next = 0;
  function read() {
    const id = next++;
    const children = Array.from({ length: arities[id] }, read);
    return { id, children, label: labels[id], size: next - id };
  }
  const roots = [];
  while (next < labels.length) roots.push(read());
  const chosen = new Map(); // The user's own folds.
  let ran = null;
  let zoom = null; // None: fit the width, down to a size that can be read.
  let width = 0;

  function draw() {
    const picture = svg("svg", {});
    const links = svg("g", { class: "links" }, picture);
    let rows = 0;
    width = 0;
    function place(node, x) {
      const lit = ran?.has(node.id) ?? false;
      const folded = node.size > 1 && (chosen.get(node.id) ?? (follow.checked && ran !== null && !lit));
      const label = folded ? `${node.label} +${node.size - 1}` : node.label;
      const right = x + label.length * LETTER + 10;
      const children = folded ? [] : node.children.map((child) => place(child, right + GAP));
      const y = children.length ? children[0].y : (rows++ + 0.6) * ROW;
      for (const child of children) svg("path", { d: `M${right} ${y}h${GAP / 2}V${child.y}h${GAP / 2}`, class: child.lit ? "lit" : "" }, links);
      const box = svg("g", { class: `node${lit ? " lit" : ""}${node.size > 1 ? " function" : ""}`, transform: `translate(${x} ${y})` }, picture);
      svg("rect", { y: -9, width: right - x, height: 18, rx: node.size > 1 ? 9 : 3 }, box);
      svg("text", { x: 5, y: 4 }, box).textContent = label;
      if (node.size > 1) box.addEventListener("click", () => draw(chosen.set(node.id, !folded)));
      width = Math.max(width, right + 6);
      return { y, lit };
    }
    roots.forEach((root, number) => {
      svg("text", { x: 2, y: (rows++ + 0.8) * ROW, class: "root" }, picture).textContent = number ? "adf" : "main";
      place(root, 2);
    });
    const [height, scale] = [(rows + 0.3) * ROW, zoom ?? Math.max(0.7, Math.min(1, holder.clientWidth / width))];
    for (const [name, value] of Object.entries({ viewBox: `0 0 ${width} ${height}`, width: width * scale, height: height * scale })) picture.setAttribute(name, value);
    holder.replaceChildren(picture);
  }

  const shown = () => holder.firstChild.width.baseVal.value / width;
  follow.addEventListener("change", () => draw(chosen.clear()));
  unfold.addEventListener("click", () => draw(chosen.clear(), (follow.checked = false)));
  smaller.addEventListener("click", () => draw((zoom = Math.max(0.03, shown() / 1.3))));
  larger.addEventListener("click", () => draw((zoom = Math.min(3, shown() * 1.3))));
  fit.addEventListener("click", () => {
    const { height } = holder.firstChild.viewBox.baseVal;
    draw((zoom = Math.min(1, holder.clientWidth / width, holder.clientHeight / height)));
  });

  // Drawing is the dearest part of a step, so it waits while the tree is out of sight.
  let [inSight, stale] = [true, false];
  new IntersectionObserver(([entry]) => {
    inSight = entry.isIntersecting;
    if (inSight && stale) draw((stale = false));
  }).observe(holder);
  return (nodes) => {
    ran = nodes ? new Set(nodes) : null;
    if (inSight) draw();
    else stale = true;
  };
}
