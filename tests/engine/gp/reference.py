"""A slow, obvious interpreter of the language, to hold the evaluator against."""

from engine.gp import language as gp

WORD = 2**64 - 1


def mix(number):
    bits = number & WORD
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & WORD
    return (bits ^ bits >> 31) >> 1


def hash16(number):
    number = number * 0x88B5 & 0xFFFF
    return (number ^ number >> 7) * 0xDB2D & 0xFFFF


def noise(key, step, use, limit):
    stirred = hash16(hash16(key ^ mix(step)) + (key >> 16))
    salt = mix((use << 32) + step)
    return ((stirred ^ salt) * (salt >> 16 | 1) & 0xFFFF) * limit >> 16


def nest(numbered):
    """A tree as (node number, symbol, children)."""
    number, symbol = next(numbered)
    return number, symbol, [nest(numbered) for _ in range(gp.ARITY[symbol])]


class Interpreter:
    """One agent's life. After each step, `ran`, `read` and `written` say what it did."""

    def __init__(self, program, key=0, damaged_cell=None):
        self.main = nest(enumerate(program.main))
        self.adf = program.adf and nest(enumerate(program.adf, len(program.main)))
        self.size, self.key, self.damaged_cell = program.memory_size, key, damaged_cell
        self.memory = [0] * self.size

    def step(self, number, inputs):
        self.number, self.inputs = number, inputs
        self.ran, self.read, self.written = set(), set(), set()
        return self.value(self.main, None, -1)

    def value(self, tree, parameters, call):
        node, symbol, children = tree
        self.ran.add(node)
        if symbol < gp.FIRST_INPUT:
            return symbol
        if symbol < gp.RANDOM:
            return self.inputs[symbol - gp.FIRST_INPUT]
        if symbol == gp.RANDOM:
            return noise(self.key, self.number, node + 1 + 2**16 * (call + 1), self.size)
        if symbol in (gp.PARAMETER1, gp.PARAMETER2):
            return parameters[symbol - gp.PARAMETER1]
        x = self.value(children[0], parameters, call)
        if symbol == gp.IF:
            return self.value(children[1 if x > 0 else 2], parameters, call)
        if symbol == gp.NOT:
            return int(x == 0)
        if symbol == gp.READ:
            self.read.add(x)
            return self.memory[x]
        y = self.value(children[1], parameters, call)
        if symbol == gp.ADF:
            return self.value(self.adf, (x, y), node)
        if symbol == gp.WRITE:
            self.written.add(y)
            old = self.memory[y]
            if y != self.damaged_cell:
                self.memory[y] = x
            return old
        if symbol == gp.ADD:
            return min(x + y, self.size - 1)
        return {gp.OR: max(x, y), gp.LESS: int(x < y), gp.EQ: int(x == y), gp.SUB: max(x - y, 0)}[symbol]
