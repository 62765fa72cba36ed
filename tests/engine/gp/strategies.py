"""Random programs for property tests."""

import random

from hypothesis import strategies as st

from engine.gp import language as gp


def random_program(seed, memory_size, size, inputs=8):
    """Each program favours a few symbols and repeats its own subtrees, as evolved ones do."""
    chance = random.Random(seed)
    constants = [0, 1, 2, memory_size - 1, *chance.choices(range(memory_size), k=3)]
    leaves = constants + chance.choices(range(gp.FIRST_INPUT, gp.FIRST_INPUT + inputs), k=6)
    leaves += [gp.RANDOM] * (chance.random() < 0.25)
    functions = [gp.NOT, gp.READ, gp.OR, gp.LESS, gp.EQ, gp.ADD, gp.SUB, gp.WRITE, gp.IF]
    functions += chance.choices([*functions, gp.IF, gp.WRITE], k=6)

    def tree(nodes, functions, leaves, made):
        if made and chance.random() < 0.2 and len(again := chance.choice(made)) <= nodes + 3:
            return again
        if nodes <= 1:
            return [chance.choice(leaves)]
        function = chance.choice(functions)
        cuts = sorted(chance.randrange(nodes) for _ in range(gp.ARITY[function] - 1))
        sizes = [end - start for start, end in zip([0, *cuts], [*cuts, nodes - 1], strict=True)]
        if function in (gp.READ, gp.WRITE) and chance.random() < 0.6:
            sizes = [nodes - 2, 1][-len(sizes) :]
        made.append([function, *(node for each in sizes for node in tree(each, functions, leaves, made))])
        return made[-1]

    adf = []
    if chance.random() < 0.4:
        adf = tree(size // 4, functions, leaves + [gp.PARAMETER1, gp.PARAMETER2] * 2, [])
        functions = [*functions, gp.ADF]
    return gp.Program(bytes(tree(size, functions, leaves, [])), bytes(adf), memory_size)


memory_sizes = st.sampled_from([3, 4, 20, 20, 63, 64]) | st.integers(3, 64)
programs = st.builds(
    random_program, st.integers(0, 2**32), memory_sizes, st.sampled_from([1, 8, 25, 60, 150])
)
