"""Programs as text, in Teller's notation."""

import difflib
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NoReturn

from engine.errors import InputError
from engine.gp.language import (
    ADF,
    ARITY,
    FIRST_INPUT,
    IF,
    MAX_EXPANDED_NODES,
    NAMES,
    PARAMETER1,
    PARAMETER2,
    Interface,
    Program,
)
from engine.gp.settings import DEFAULT_MEMORY, MAX_DEPTH, MAX_MEMORY, MAX_NODES, MIN_MEMORY

MAX_CHARACTERS = 5_000_000
LINE_WIDTH = 80
SECTIONS = ("main", "adf", "memory", "world")
COMMENT = re.compile(r";[^\r\n]*")
TOKEN = re.compile(COMMENT.pattern + r"|[()]|[^\s();]+")
LINE_END = re.compile(r"\r\n?|\n")
NUMBER = re.compile(r"[+-]?[0-9]{1,18}")
_ARITIES = ARITY.tolist()


def symbol_names(interface: Interface) -> dict[int, str]:
    constants = {value: str(value) for value in range(MAX_MEMORY)}
    return constants | dict(enumerate(interface.input_names, FIRST_INPUT)) | NAMES


def parse(text: str, interface: Interface) -> Program:
    return next(_Parser(text, interface).programs(several=False))


def parse_several(text: str, interface: Interface) -> list[Program]:
    """One after another. The next begins with a section that this one already has."""
    return list(_Parser(text, interface).programs(several=True))


def stated_world(text: str) -> list[str]:
    """The words of its (world NAME SETTING=VALUE ...) from the name on, if it has one."""
    return [token[0] for token in _world_tokens(text)]


def with_world(text: str, words: str) -> str:
    """A program that states these words of its world, and is otherwise as it was written."""
    if stated := _world_tokens(text):
        return text[: stated[0].start()] + words + text[stated[-1].end() :]
    return f"(world {words})\n{text}"


def _world_tokens(text: str) -> list[re.Match[str]]:
    tokens = (token for token in TOKEN.finditer(text) if token[0][0] != ";")
    next((token for token in tokens if token[0].lower() == "world"), None)
    return list(takewhile(lambda token: token[0] not in ("(", ")"), tokens))


class _Parser:
    def __init__(self, text: str, interface: Interface) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"A program may have at most {MAX_CHARACTERS:,} characters.")
        self.text, self.interface = text.removeprefix("\ufeff"), interface
        self.tokens = (token for token in TOKEN.finditer(self.text) if token[0][0] != ";")
        self.word, self.place = "", 0
        self.names = {
            symbol: name for symbol, name in symbol_names(interface).items() if symbol >= FIRST_INPUT
        }
        self.symbols = {name.lower(): symbol for symbol, name in self.names.items()} | {"if": IF}
        self.first_places: dict[int, int] = {}

    def fail(self, cause: str, place: int | None = None) -> NoReturn:
        lines = LINE_END.split(self.text[: self.place if place is None else place])
        raise InputError(cause, len(lines), len(lines[-1]) + 1)

    def advance(self, opened_at: int | None = None) -> str:
        """Move to the next word. The text may end only outside all brackets."""
        if token := next(self.tokens, None):
            self.word, self.place = token[0], token.start()
            return self.word.lower()
        if opened_at is not None:
            self.fail("This bracket is never closed.", opened_at)
        return ""

    @property
    def quoted(self) -> str:
        return ascii(self.word[:30]) if not self.word.isprintable() else f"'{self.word[:30]}'"

    def programs(self, several: bool) -> Iterator[Program]:
        trees: dict[str, bytes] = {}
        seen: set[str] = set()
        memory_size = DEFAULT_MEMORY
        while word := self.advance():
            opened_at = self.place
            if word == ")":
                self.fail("This bracket closes nothing.")
            if word != "(" or (section := self.advance(opened_at)) not in SECTIONS:
                self.fail(f"Expected (main ...), (adf ...) or (memory M), but found {self.quoted}.")
            if section in seen:
                if not several:
                    self.fail(f"There is already a ({section} ...).")
                yield self.checked(trees, memory_size)
                trees, seen, memory_size, self.first_places = {}, set(), DEFAULT_MEMORY, {}
            seen.add(section)
            if section == "memory":
                word = self.advance(opened_at)
                if not NUMBER.fullmatch(word) or not MIN_MEMORY <= (memory_size := int(word)) <= MAX_MEMORY:
                    self.fail(f"The memory size must be a whole number from {MIN_MEMORY} to {MAX_MEMORY}.")
            elif section == "world":
                if self.advance(opened_at) != self.interface.world:
                    self.fail(f"This program is for the world {self.quoted}, not for {self.interface.world}.")
            else:
                trees[section] = self.tree(section, opened_at)
            word = self.advance(opened_at)
            while section == "world" and "=" in word:  # A setting, which is for whoever makes the world.
                word = self.advance(opened_at)
            if word != ")":
                self.fail(f"({section} ...) holds one expression; expected ')' but found {self.quoted}.")
        yield self.checked(trees, memory_size)

    def checked(self, trees: dict[str, bytes], memory_size: int) -> Program:
        if "main" not in trees:
            self.fail("A program needs a (main ...).")
        program = Program(trees["main"], trees.get("adf", b""), memory_size)
        for symbol, place in self.first_places.items():
            if program.memory_size <= symbol < FIRST_INPUT:
                self.fail(f"Constants are from 0 to {program.memory_size - 1}, which is M - 1.", place)
            if symbol == ADF and not program.adf:
                self.fail("ADF is called, but there is no (adf ...).", place)
        if program.expanded_size > MAX_EXPANDED_NODES:
            cause = f"With its ADF written out at each call, a program may have {MAX_EXPANDED_NODES:,} nodes."
            self.fail(cause, self.first_places[ADF])
        return program

    def tree(self, section: str, section_at: int) -> bytes:
        nodes = bytearray()
        waiting: list[list[int]] = []  # Each open function, where it opened, and its arguments so far.
        while True:
            word = self.advance(waiting[-1][1] if waiting else section_at)
            if waiting and (word == ")") != (waiting[-1][2] == ARITY[waiting[-1][0]]):
                function, _, given = waiting[-1]
                wanted = f"{ARITY[function]} argument{'s' * int(ARITY[function] > 1)}"
                self.fail(f"{NAMES[function]} takes {wanted}, but has {given if word == ')' else 'more'}.")
            if word == ")":
                if not waiting:
                    self.fail(f"({section} ...) needs an expression.")
                waiting.pop()
            else:
                if len(nodes) == MAX_NODES:
                    self.fail(f"A tree may have at most {MAX_NODES:,} nodes.")
                if waiting:
                    waiting[-1][2] += 1
                opened_at = self.place
                if word == "(":
                    if len(waiting) == MAX_DEPTH:
                        self.fail(f"A tree may be nested at most {MAX_DEPTH} deep.")
                    self.advance(opened_at)
                nodes.append(self.symbol(section, is_called=word == "("))
                if word == "(":
                    waiting.append([nodes[-1], opened_at, 0])
            if not waiting:
                return bytes(nodes)

    def symbol(self, section: str, is_called: bool) -> int:
        word = self.word.lower()
        if word in ("(", ")"):
            self.fail("Expected the name of a function.")
        if NUMBER.fullmatch(word):
            symbol = int(word)
            if not 0 <= symbol < MAX_MEMORY:
                self.fail(
                    f"Constants are from 0 to M - 1, and M is {DEFAULT_MEMORY} unless (memory M) is given."
                )
        elif word in self.symbols:
            symbol = self.symbols[word]
        else:
            close = difflib.get_close_matches(word[:30], self.symbols, n=1)
            hint = f" Did you mean {self.names[self.symbols[close[0]]]}?" if close else ""
            if not close and self.interface.world:
                hint = f" The senses of {self.interface.world} are {', '.join(self.interface.input_names)}."
            self.fail(f"Unknown name {self.quoted}.{hint}")
        if is_called and not ARITY[symbol]:
            self.fail(f"{self.quoted} is not a function; write it without brackets.")
        if ARITY[symbol] and not is_called:
            self.fail(f"{NAMES[symbol]} is a function; write ({NAMES[symbol]} ...).")
        if symbol == ADF and section == "adf":
            self.fail("The ADF cannot call itself.")
        if symbol in (PARAMETER1, PARAMETER2) and section == "main":
            self.fail(f"{NAMES[symbol]} can be used only in (adf ...).")
        self.first_places.setdefault(symbol, self.place)
        return symbol


def unparse(program: Program, interface: Interface, indent: bool = True) -> str:
    """Indented text, in which a subtree that fits the line stays on it; or else a single line."""
    names = symbol_names(interface)
    sections = [f"(memory {program.memory_size})"] if program.memory_size != DEFAULT_MEMORY else []
    for section, tree in (("main", program.main), ("adf", program.adf)):
        if tree:
            lines = list(_lines(tree, names)) if indent else [_one_line(tree, names)]
            body = f" {lines[0].strip()}" if len(lines) == 1 else "\n" + "\n".join(lines)
            sections.append(f"({section}{body})")
    return "\n".join(sections) + "\n" if indent else " ".join(sections)


def _one_line(tree: bytes, names: dict[int, str]) -> str:
    """Every generation stores a program, and indenting it would take a tenth of the time."""
    words, missing = [], []  # The arguments that each open bracket still lacks.
    for symbol in tree:
        if arity := _ARITIES[symbol]:
            words.append(f"({names[symbol]}")
            missing.append(arity)
            continue
        words.append(names[symbol])
        while missing and missing[-1] == 1:
            missing.pop()
            words[-1] += ")"
        if missing:
            missing[-1] -= 1
    return " ".join(words)


def _lines(tree: bytes, names: dict[int, str]) -> Iterator[str]:
    flat = [names[symbol] for symbol in tree]
    children: list[list[int]] = [[] for _ in tree]
    finished: list[int] = []
    for node in reversed(range(len(tree))):
        if arity := ARITY[tree[node]]:
            children[node] = [finished.pop() for _ in range(arity)]
            # Text that is cut short here is too long for any line, and so is never shown.
            flat[node] = f"({flat[node]} {' '.join(flat[child] for child in children[node])})"[
                : LINE_WIDTH + 1
            ]
        finished.append(node)
    pending = [(0, 1, 0)]  # A node, its indent, and how many brackets close after it.
    while pending:
        node, indent, closing = pending.pop()
        if len(flat[node]) <= max(LINE_WIDTH - 2 * indent, LINE_WIDTH // 2):
            yield "  " * indent + flat[node] + ")" * closing
        else:
            yield "  " * indent + "(" + names[tree[node]]
            last = children[node][-1]
            pending += [
                (child, indent + 1, (closing + 1) * (child == last)) for child in children[node][::-1]
            ]
