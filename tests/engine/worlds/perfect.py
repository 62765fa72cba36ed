"""Hand-written agents that make no mistake in the tape worlds."""

import numpy as np

COUNTER = "(OR (EQ 63 (Write (ADD (Read Card) 1) Card)) (Read Query))"


def perfect_program(world):
    """For as many cards as a program's cells can hold one by one."""
    if world.name == "tmaze":
        main = "(SUB (IF-T-E (Read 0) (Read 0) (Write Sign 0)) 1)"
    elif world.name == "counting":
        main = COUNTER
    elif world.name == "nback":
        main = "(Write " * world.back + "Card" + "".join(f" {cell})" for cell in range(world.back))
    else:  # Cell 63 counts the cards on a stack, and cell 62 those that have left a queue.
        push, top = "(Write Card (Write (ADD (Read 63) 1) 63))", "(Write (SUB (Read 63) 1) 63)"
        said = f"(Read (SUB {top} 1))" if world.order == "reversed" else "(Read (Write (ADD (Read 62) 1) 62))"
        main = f"(IF-T-E (OR Watching (NOT (Write (NOT Watching) 61))) {push} 0)"
        main = f"(IF-T-E (OR {main} 1) (IF-T-E Watching 0 {said}) 0)"
    return f"(world {world.name}) (memory 64)\n(main {main})\n"


class Recaller:
    """It keeps every card. With `slips`, it errs at every seventh step, and after cards of that kind."""

    def __init__(self, world, slips=None):
        self.world, self.slips = world, slips

    def begin(self, count):
        return np.zeros((count, 1 + self.world.step_count), np.int64)

    def act(self, seen, memory):
        world, memory, step = self.world, memory.copy(), int(memory[0, 0])
        memory[:, 0], memory[:, 1 + step] = step + 1, seen[:, -1 if world.name == "simon" else 0]
        cards = memory[:, 1 : 2 + step]
        if world.name == "counting":
            said = (cards == seen[:, 1:]).sum(axis=1)
        elif world.name == "nback":
            said = cards[:, max(step - world.back, 0)]
        else:
            said = cards[:, min(2 * world.length - 2 - step, step)]
        if self.slips is not None:
            said = np.where((cards[:, step // 2] == self.slips) | (step % 7 == 0), 1, said)
        return said, memory
