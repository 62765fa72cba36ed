// Placing a board by hand. A board's name is the agent's square, its heading, and the boxes' squares.
const ARROWS = ["↑", "→", "↓", "←"];

export function startEditor(name, size) {
  const [grid, movesAgent, placed] = ["squares", "moves-agent", "placed"].map((id) => document.getElementById(id));
  let [agent, heading, ...others] = name.split("-").map(Number);
  const boxes = new Set(others);
  grid.style.setProperty("--size", size);
  const squares = Array.from({ length: size * size }, (_, square) => {
    const button = grid.appendChild(document.createElement("button"));
    button.addEventListener("click", () => {
      if (square === agent) heading = (heading + 1) % 4;
      else if (movesAgent.checked) boxes.delete((agent = square));
      else if (!boxes.delete(square)) boxes.add(square);
      draw();
    });
    return button;
  });
  function draw() {
    squares.forEach((button, square) => {
      button.className = square === agent ? "agent" : boxes.has(square) ? "box" : "clear";
      button.textContent = square === agent ? ARROWS[heading] : "";
      button.ariaLabel = `Row ${Math.floor(square / size) + 1}, column ${(square % size) + 1}: ${button.className}`;
    });
    placed.value = [agent, heading, ...boxes].join("-");
  }
  draw();
}
