// What the parts of a replay share. Names come from plug-ins and archives, so they are only ever set as text.

export function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

export const figure = (value) => (Number.isInteger(value) ? String(value) : Math.abs(value) < 1 ? String(Number(value.toPrecision(2))) : value.toFixed(2)).replace("-", "−");
export const signed = (value) => (value > 0 ? "+" : "") + figure(value);
