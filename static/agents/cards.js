// The card worlds: cards to recall, in Simon Says and N-back, and cards to count.
import { svg } from "./board.js";
import { mark, picture, row, tile, WIDTH, write } from "./tiles.js";

export const SUITS = { spades: "♠\ufe0e", diamonds: "♦\ufe0e", clubs: "♣\ufe0e", hearts: "♥\ufe0e" }; // As text, not emoji.
const RANKS = "A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");
const COLOURS = ["black", "red"];
const LARGE = [76, 104];

function card(parent, x, y, kind, kinds = 4, marks = "", size = []) {
  const face = { 2: COLOURS, 4: Object.values(SUITS), 13: RANKS }[kinds][kind];
  tile(parent, x, y, face, `${kinds < 13 && kind % 2 ? "red" : ""} ${marks}`, ...size);
}

/** Under each card stands what was said of it. */
export const recall = {
  replay(holder, { cards, asked, shown, answers, actions, names }) {
    const firstAnswer = actions.length - asked.length;
    const askedAt = new Map(asked.map((place, answer) => [place, firstAnswer + answer]));
    return (step) => {
      const due = asked[step - firstAnswer];
      const label = due === undefined ? `Card ${step + 1} is shown` : `Card ${due + 1} was ${names.actions[answers[step]]}, and the answer is ${names.actions[actions[step]]}`;
      const scene = picture(holder, 196, label);
      write(scene, 8, 9, "Cards: solid ring in view, dashed ring asked for", "note start");
      write(scene, 8, 110, "The answer given for each", "note start");
      for (const [place, x] of row(scene, 64, cards, [step, due].filter((each) => each < cards))) {
        write(scene, x, 29, place + 1);
        if (place > step) tile(scene, x, 64, "", "down");
        else card(scene, x, 64, shown[place].at(-1), 4, place === step ? "now" : place === due ? "due" : "");
        const at = askedAt.get(place);
        if (!(at <= step)) continue;
        card(scene, x, 147, actions[at], 4, at === step ? "due" : "");
        mark(scene, x, 185, actions[at] === answers[at]);
      }
    };
  },
  sight(holder, { cards, asked, steps, actions }, seen, step) {
    const scene = picture(holder, 120, step < cards ? actions[seen.at(-1)] : "No card");
    if (step < cards) card(scene, WIDTH / 2, 60, seen.at(-1), 4, "", LARGE);
    else tile(scene, WIDTH / 2, 60, "?", "down", ...LARGE);
    const due = asked[step - steps + asked.length];
    return (step < cards ? `This is card ${step + 1}. ` : "") + (due === undefined ? "" : `What was card ${due + 1}?`);
  },
};

function cardAndQuery(scene, [dealt, query], kinds, xs, y, size) {
  [["Card", dealt], ["Query", query]].forEach(([name, kind], place) => {
    write(scene, xs[place], 9, name);
    card(scene, xs[place], y, kind, kinds, place ? "due" : "", size);
  });
}

/** A pile for each kind, of the cards shown so far. */
export const counts = {
  replay(holder, { kinds, shown, answers, actions, names }) {
    const [most, pitch] = [names.actions.length - 1, Math.min(70, (WIDTH - 10) / kinds.length)];
    return (step) => {
      const query = shown[step][1];
      const scene = picture(holder, 250, `${answers[step]} ${kinds[query]} have been shown, and the answer is ${actions[step]}`);
      cardAndQuery(scene, shown[step], kinds.length, [110, 190], 54, [48, 64]);
      write(scene, 280, 9, "Answer");
      tile(scene, 280, 54, names.actions[actions[step]], "cell", 48, 48);
      mark(scene, 318, 54, actions[step] === answers[step]);
      write(scene, WIDTH / 2, 104, "Shown so far");
      kinds.forEach((_, kind) => {
        const count = shown.slice(0, step + 1).filter(([dealt]) => dealt === kind).length;
        const [x, height, width] = [WIDTH / 2 + (kind - (kinds.length - 1) / 2) * pitch, (76 * count) / most, Math.min(40, pitch - 5)];
        svg("rect", { x: x - width / 2, y: 210 - height, width, height, class: `pile ${kind === query ? "lit" : ""}` }, scene);
        write(scene, x, 200 - height, count, "count");
        card(scene, x, 230, kind, kinds.length, kind === query ? "due" : "", [width, 32]);
      });
    };
  },
  sight(holder, { kinds }, seen) {
    cardAndQuery(picture(holder, 134, `The card is one of the ${kinds[seen[0]]}`), seen, kinds.length, [145, 255], 76, LARGE);
    return `How many ${kinds[seen[1]]} so far?`;
  },
};
