// The Prisoner's Dilemma: the latest rounds' moves, above the payoffs of the whole match.
import { svg } from "./board.js";
import { picture, row, tile, WIDTH, write } from "./tiles.js";

const MOVES = ["", "cooperated", "defected"];
const move = (scene, x, y, made, marks = "", size = [36, 36]) => tile(scene, x, y, " CD"[made].trim(), `${MOVES[made] || "down"} ${marks}`, ...size);

export const match = {
  replay(holder, { title, opponents, opponent, moves, actions, rewards }) {
    const rounds = actions.length;
    const payoffs = rewards.map((reward) => Math.round(reward * rounds));
    const [name, own, pitch] = [opponents[opponent[0]], title === "You" ? "You" : "The agent", (WIDTH - 34) / rounds];
    return (step) => {
      const [mine, theirs] = moves[step + 1];
      const scene = picture(holder, 250, `${own} ${MOVES[mine]} and ${name} ${MOVES[theirs]}, for a payoff of ${payoffs[step]}`);
      write(scene, 8, 9, `${own}: C cooperated, D defected${moves.some(([made], at) => at && made !== actions[at - 1] + 1) ? ", dashed if flipped" : ""}`, "note start");
      write(scene, 8, 76, `The hidden opponent: ${name}`, "note start");
      for (const [round, x] of row(scene, 40, rounds, [Math.max(step - 4, 0)])) {
        const made = round > step ? [0, 0] : moves[round + 1];
        move(scene, x, 40, made[0], made[0] && made[0] !== actions[round] + 1 ? "due" : round === step ? "now" : "");
        move(scene, x, 107, made[1], round === step ? "now" : "");
      }
      const total = payoffs.slice(0, step + 1).reduce((sum, each) => sum + each);
      write(scene, 8, 150, `Payoff in each round: ${payoffs[step]} in round ${step + 1}, ${total} in all`, "note start");
      for (const level of [0, 1, 3, 5]) {
        write(scene, 12, 240 - 14 * level, level);
        svg("path", { d: `M24 ${240 - 14 * level}H${WIDTH - 10}`, class: "rule", opacity: level ? 0.3 : 1 }, scene);
      }
      const bar = (round) => `M${24 + round * pitch} 240v${-14 * payoffs[round]}h${pitch > 4 ? pitch - 1 : pitch}V240Z`;
      svg("path", { d: Array.from({ length: step }, (_, round) => bar(round)).join(""), class: "pile" }, scene);
      svg("path", { d: bar(step), class: "pile lit" }, scene);
    };
  },
  sight(holder, { steps }, [mine, theirs], step) {
    const scene = picture(holder, 120, step ? `You ${MOVES[mine]}, and they ${MOVES[theirs]}` : "No moves yet");
    [["You", mine], ["They", theirs]].forEach(([who, made], side) => {
      write(scene, 145 + 110 * side, 12, `${who} ${MOVES[made]}`);
      move(scene, 145 + 110 * side, 68, made, "", [84, 84]);
    });
    return `Round ${step + 1} of ${steps}.`;
  },
};
