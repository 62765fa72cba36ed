// The T-maze. However long its corridor, the cue, the agent and the junction all stay in the picture.
import { svg } from "./board.js";
import { mark, picture, row, tile, WIDTH, write } from "./tiles.js";

const ARM = 38; // High.
/** A cue is its number, and a distractor a letter. */
const face = (sign, cues) => (sign > cues ? "abcdefgh"[sign - cues - 1] : String(sign || ""));

export const corridor = {
  replay(holder, { cues, shown, answers, actions, names }) {
    const last = actions.length - 1;
    const above = Math.ceil(cues / 2);
    const [y, right] = [(above + 0.5) * ARM + 4, answers[last]];
    return (step) => {
      const where = step === last ? `it takes ${names.actions[actions[last]]}` : `it is ${last - step} steps from the junction`;
      const scene = picture(holder, (cues + 1) * ARM + 30, `The cue calls for ${names.actions[right]}, and ${where}`);
      const cells = row(scene, y, last + 1, [0, step, last], 8);
      for (const [place, x] of cells) {
        tile(scene, x, y, place > step ? "" : face(shown[place][0], cues), `${place ? "cell" : "cue"} ${place === step ? "now" : ""}`, 40, ARM - 3);
        if (place < last) write(scene, x, y + 30, place || "cue");
        if (place === step && step < last) svg("path", { d: `M${x - 8} ${y - 36}h16l-8 12Z`, class: "body" }, scene);
      }
      const x = cells.at(-1)[1];
      names.actions.forEach((name, arm) => {
        const [level, isTaken] = [y + (arm - above + (arm >= above)) * ARM, step === last && actions[last] === arm];
        tile(scene, x, level, String(arm + 1), `${arm === right ? "cue" : "cell"} ${isTaken ? "now" : ""}`, 40, ARM - 3);
        if (isTaken) mark(scene, x + 34, level, arm === right);
        else if (cues === 2) write(scene, x + 26, level, name, "note start");
      });
      const bar = { x: 8, y: (cues + 1) * ARM + 20, height: 5, rx: 2 };
      svg("rect", { ...bar, width: x + 12, class: "pile" }, scene);
      svg("rect", { ...bar, width: ((x + 12) * step) / last, class: "pile lit" }, scene);
    };
  },
  sight(holder, { cues, actions }, [sign, isJunction], step) {
    const shows = isJunction ? "┬" : face(sign, cues);
    tile(picture(holder, 120, isJunction ? "The junction" : `Sign ${shows || "blank"}`), WIDTH / 2, 60, shows, step ? "cell" : "cue", 104, 104);
    return isJunction ? "The junction. Which arm?" : step ? `Cell ${step}.` : `The cue calls for ${actions[sign - 1]}.`;
  },
};
