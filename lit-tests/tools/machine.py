"""Runs a function of `programs.py` in C*, and notes where C leaves it undefined. It shares no code with the checker."""

import contextlib
import operator
from collections import defaultdict
from dataclasses import dataclass

from programs import CELLS, TABLE

LOW, HIGH = -(2**31), 2**31 - 1
NUMBERS = [0, 0, 1, 1, 2, 3, 4, -1, 5, 31, 32, 100, HIGH, HIGH - 1, LOW, 2**30]
ADDRESSES = [0, 0x1000, 0x1000, 0x2000, 0x3000, 0x4000]
# From a node to its `next`.
NEXT = 8
COMPARE = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def wrap(value):
    return (value - LOW) % 2**32 + LOW


class Abort(Exception):
    pass


@dataclass
class Loop:
    """One time that a loop runs."""

    rounds: int = 0
    has_ended: bool = False
    # Whether nothing was undefined until it ended.
    is_survived: bool = False


class Run:
    """One execution. What `given` does not fix of the input is drawn from the usual values and from those given."""

    def __init__(self, statements, random, given=None):
        self.is_replay, given = given is not None, given or {}
        self.random, self.memory, self.blocks, self.freed = random, {}, [], set()
        self.numbers = NUMBERS + [wrap(value) for value in given.values()] * 4
        self.addresses = ADDRESSES + [value for value in given.values() if value % 0x100 == 0 and value >= 0]
        numbers = [wrap(given.get(name, random.choice(self.numbers))) for name in "ab"]
        self.enter([*numbers, *(given.get(name, random.choice(self.addresses)) for name in "pqn")])
        self.parameters = {self.variables[name] for name in "pqn"}
        # How many calls deep it is. What happens in a callee counts for the line of the call.
        self.depth = 0
        self.unset = random.choice(self.numbers)
        # The values of each text anywhere, and for each time that a line runs, those of its texts by column.
        self.seen, self.visits = defaultdict(set), []
        # The line and kind of each undefined operation, and how many visits came before the first.
        self.undefined, self.before_undefined = set(), None
        # For each visit, and now, the loops around it from the outside in, each with its round.
        self.nests, self.nest = [], ()
        # Each undefined operation again, with its visit's nest.
        self.undefined_in = []
        # How many visits belong to an execution that is defined. It may end at its end, or in a call.
        self.defined = 0
        self.ran_out = False  # of memory
        for name in "abpqn":
            self.seen[name].add(self.variables[name])
        with contextlib.suppress(Abort):
            self.execute(statements)
        self.may_end()

    def enter(self, arguments):
        self.variables = dict(zip("abpqn", arguments, strict=True))
        self.variables |= {"r": 0, "c": 1, "d": self.variables["a"], "s": self.variables["q"], "h": 0}
        # The cursor `w` is kept as an index.
        self.variables |= {"cells": [0] * CELLS, "w": 0}

    def visit(self, statement):
        if not self.depth:
            self.visits.append((statement.line, {}))
            self.nests.append(self.nest)

    def call(self, statement):
        caller = self.variables
        self.enter([self.part(statement, 1, index) for index in range(len(statement.parts))])
        self.depth += 1
        self.execute(statement.callee.body)
        self.depth -= 1
        # What a call gives is part of the input.
        results = [self.variables["r"], *[self.random.choice(self.numbers)] * self.is_replay]
        self.variables = caller | {"c": self.random.choice(results)}
        self.seen["c"].add(self.variables["c"])

    def may_end(self):
        self.defined = self.defined if self.undefined else len(self.visits)

    def require(self, condition, kind):
        if not condition:
            self.before_undefined = self.before_undefined if self.undefined else len(self.visits) - 1
            self.undefined.add((self.visits[-1][0], kind))
            self.undefined_in.append((self.visits[-1][0], kind, self.nests[-1]))

    def address(self, node, at):
        pointer = self.part(node, at, 0)
        self.require(pointer != 0, "null-deref")
        self.require(pointer not in self.freed, "use-after-free")
        return pointer + NEXT * (node.kind == "next")

    def arithmetic(self, kind, a, b):
        if kind in "/%":
            self.require(b != 0, "division-by-zero")
            quotient = abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1) if b else 0
            self.require(quotient <= HIGH, "signed-overflow")
            return wrap(quotient if kind == "/" else a - quotient * b)
        if kind == "<<":
            self.require(0 <= b < 32, "oversized-shift")
            return wrap(a << b) if 0 <= b < 32 else 0
        exact = {"+": a + b, "-": a - b, "*": a * b, "&": a & b}[kind]
        self.require(exact == wrap(exact), "signed-overflow")
        return wrap(exact)

    def part(self, whole, at, index):
        """The value of a part of a node or statement that starts at column `at`."""
        node, at = whole.parts[index], at + whole.starts[index]
        return self.note(at, node.text, self.compute(node, at))

    def note(self, at, text, value):
        self.seen[text].add(value)
        if not self.depth:
            self.visits[-1][1][at, text] = value
        return value

    def compute(self, node, at):
        kind = node.kind
        if kind == "number":
            return 0 if node.text == "NULL" else int(node.text)
        if kind == "name":
            self.require(node.text in self.variables, "uninitialized")
            return self.variables.get(node.text, self.unset)
        if kind in ("load", "next"):
            drawn = self.random.choice(self.numbers if kind == "load" else self.addresses)
            return self.memory.setdefault(self.address(node, at), drawn)
        if kind == "allocate":
            return self.allocate()
        if kind in ("&&", "||"):
            first = bool(self.part(node, at, 0))
            return int(first if first == (kind == "||") else bool(self.part(node, at, 1)))
        values = [self.part(node, at, index) for index in range(len(node.parts))]
        if kind in ("table", "cell", "cursor"):
            array = TABLE if kind == "table" else self.variables["cells"]
            return array[values[0]] if self.is_inside(array, values[0]) else self.unset
        if kind in COMPARE:
            return int(getattr(operator, COMPARE[kind])(*values))
        if kind in ("same", "bool", "not"):
            return values[0] if kind == "same" else int(bool(values[0]) == (kind == "bool"))
        return self.arithmetic("+", values[0], values[0]) if kind == "twice" else self.arithmetic(kind, *values)

    def is_inside(self, array, index):
        self.require(0 <= index < len(array), "buffer-overflow")
        return 0 <= index < len(array)

    def allocate(self):
        # The allocator may be the program's own, and then it may write.
        self.scribble(0.1)
        in_use = {0, *self.blocks, *self.memory, *self.memory.values()}
        # A parameter may hold the address of a block that was freed before the call.
        in_use |= set() if self.is_replay else self.parameters
        free = [address for address in self.addresses if address not in in_use]
        block = self.random.choice([0, 0x100000 + 0x100 * len(self.blocks), self.random.choice(free or [0])])
        self.ran_out |= not block
        if block:
            self.blocks.append(block)
            self.memory[block] = 0
        return block

    def scribble(self, odds):
        """Another function may write whatever the caller can reach."""
        if self.random.random() < odds:
            self.memory = {address: value for address, value in self.memory.items() if address in self.blocks}

    def decide(self, statement):
        self.visit(statement)
        return self.part(statement, 1, 0)

    def execute(self, statements):
        """Returns "break" or "return" if one ends the statements."""
        for statement in statements:
            kind = statement.kind
            if kind in ("break", "return"):
                return kind
            if kind in ("if", "WHEN"):
                if self.decide(statement) and (ending := self.execute(statement.body)):
                    return ending
            elif kind == "for":
                if self.repeat(statement) == "return":
                    return "return"
            else:
                self.visit(statement)
                self.act(statement)
        return None

    def repeat(self, statement):
        (counter, start, step), loop, outside, ending = statement.counting, Loop(), self.nest, None
        self.variables[counter] = start
        while not ending and self.decide(statement):
            self.nest = outside if self.depth else (*outside, (loop, loop.rounds))
            loop.rounds += 1
            ending = self.execute(statement.body)
            self.nest = outside
            self.variables[counter] += step
        loop.has_ended, loop.is_survived = True, not self.undefined
        return ending

    def act(self, statement):
        kind, parts = statement.kind, statement.parts
        if kind == "set" and parts[1].kind == "name" and parts[1].text not in self.variables:
            # To copy what is not set is no use of it.
            self.variables.pop(parts[0].text, None)
        elif kind == "set" and parts[0].kind == "name":
            target = parts[0].text
            self.variables[target] = self.part(statement, 1, 1)
            self.note(1, target, self.variables[target])
        elif kind == "set" and parts[0].kind in ("cell", "cursor"):
            value, index = self.part(statement, 1, 1), self.part(parts[0], 1, 0)
            if self.is_inside(self.variables["cells"], index):
                self.variables["cells"][index] = value
        elif kind in ("advance", "rewind"):
            self.variables["w"] = self.variables["w"] + 1 if kind == "advance" else 0
        elif kind == "set":
            value = self.part(statement, 1, 1)
            self.memory[self.address(parts[0], 1)] = value
        elif kind == "free" and (block := self.part(statement, 1, 0)):
            self.require(block not in self.freed, "invalid-free")
            self.freed.add(block)
        elif kind == "mark":
            self.variables["r"] = wrap(self.variables["r"] * 3 + 1)
        elif kind == "call":
            self.call(statement)
        # Whether a callee that may stop does so is part of the input.
        elif kind == "abort" and not (self.is_replay and self.depth):
            raise Abort
        elif kind == "touch":
            self.may_end()
            self.scribble(0.5)
