// Drawing Tartarus: a board that shows any step of a game, and the eight squares that the agent senses.
const SIGHT = [[1, -1], [1, 0], [1, 1], [0, -1], [0, 1], [-1, -1], [-1, 0], [-1, 1]]; // Ahead, and to the right.
const SEEN = ["clear", "box", "wall"];

export function svg(name, attributes, parent) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  parent?.append(element);
  return element;
}

function robot(parent) {
  svg("circle", { r: 0.37, class: "body" }, parent);
  svg("path", { d: "M0 -.26 .19 .16 0 .06 -.19 .16Z", class: "nose" }, parent);
}

/** Fills `holder` with the game's board, and returns a function that shows the board before a step. */
export function drawBoard(holder, { size, squares, headings, boxes }) {
  const picture = svg("svg", { viewBox: `-.62 -.62 ${size + 0.24} ${size + 0.24}`, role: "img" });
  const place = (square) => [square % size, Math.floor(square / size)];
  const walls = (square) => place(square).filter((line) => line % (size - 1) === 0).length;
  svg("rect", { x: -0.56, y: -0.56, width: size + 0.12, height: size + 0.12, rx: 0.14, class: "walls" }, picture);
  for (let square = 0; square < size * size; square++) {
    const [x, y] = place(square);
    svg("rect", { x: x - 0.47, y: y - 0.47, width: 0.94, height: 0.94, rx: 0.08, class: `floor worth-${walls(square)}` }, picture);
  }
  const trail = svg("polyline", { class: "trail" }, picture);
  const sight = svg("rect", { x: -1.5, y: -1.5, width: 3, height: 3, rx: 0.14, class: "sight" }, picture);
  const agent = svg("g", { class: "agent" }, picture);
  robot(agent);
  const crates = boxes[0].map(() => {
    const crate = svg("g", { class: "crate" }, picture);
    svg("rect", { x: -0.38, y: -0.38, width: 0.76, height: 0.76, rx: 0.1 }, crate);
    svg("text", { y: 0.15 }, crate);
    return crate;
  });
  // Turns add up, so that the agent always swings the short way.
  const angles = [headings[0]];
  headings.slice(1).forEach((heading, step) => angles.push(angles[step] + ((heading - headings[step] + 5) % 4) - 1));
  const moved = (square) => `translate(${place(square).map((line) => `${line}px`)})`;
  holder.replaceChildren(picture);
  return (step) => {
    sight.style.transform = moved(squares[step]);
    agent.style.transform = `${moved(squares[step])} rotate(${angles[step] * 90}deg)`;
    boxes[step].forEach((square, box) => {
      crates[box].style.transform = moved(square);
      crates[box].lastChild.textContent = walls(square) || "";
    });
    trail.setAttribute("points", squares.slice(Math.max(0, step - 80), step + 1).map(place).join(" "));
    picture.setAttribute("aria-label", `The board after ${step} steps, with ${boxes[step].filter(walls).length} boxes at a wall`);
  };
}

/** Returns a function that shows eight sensor readings around the agent, who faces up. */
export function drawView(holder) {
  const picture = svg("svg", { viewBox: "-1.5 -1.5 3 3", role: "img" }, holder);
  const squares = SIGHT.map(([ahead, right]) => svg("rect", { x: right - 0.46, y: -ahead - 0.46, width: 0.92, height: 0.92, rx: 0.1 }, picture));
  robot(svg("g", { class: "agent" }, picture));
  return (readings) => {
    squares.forEach((square, sensor) => square.setAttribute("class", SEEN[readings[sensor]]));
    const words = readings.map((reading) => SEEN[reading]);
    picture.setAttribute("aria-label", `Ahead: ${words.slice(0, 3)}. Beside: ${words.slice(3, 5)}. Behind: ${words.slice(5)}.`);
  };
}

export const pointsInWords = (points) => `${points} point${points === 1 ? "" : "s"}`;
