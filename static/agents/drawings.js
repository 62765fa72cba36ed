// The small worlds' drawings, by the name in a world's backdrop.
// `replay(holder, game)` returns a function that shows a step, with all that is hidden from the agent.
// `sight(holder, rules, seen, step)` shows only what is sensed, and returns the words that go with it.
import { counts, recall } from "./cards.js";
import { corridor } from "./corridor.js";
import { match } from "./match.js";

export const DRAWINGS = new Map(Object.entries({ corridor, recall, counts, match }));
