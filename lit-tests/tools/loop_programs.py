"""Random functions whose loops use their counters, a cursor, and the values of the round before."""

from programs import CELLS, ZERO, Generator, Statement, around, binary, name, number, unary


class LoopingGenerator(Generator):
    def __init__(self, random):
        super().__init__(random)
        self.counters = []

    def index(self):
        counter = name(self.pick(self.counters))
        other = self.pick([number(1), number(1), number(2), number(CELLS), *map(name, self.counters)])
        return self.pick([counter, counter, counter, binary("+", counter, other), binary("-", counter, other)])

    def place(self):
        if not self.counters or self.random.random() < 0.2:
            return super().place()
        return self.pick([around("cell", "cells[{}]", self.index())] * 2 + [unary("cursor", "*{}", name("w"))])

    def operand(self):
        if not self.counters or self.random.random() < 0.5:
            return name(self.pick("abcd"))
        return self.pick([self.index(), self.index(), self.place(), around("table", "table[{}]", self.index())])

    def test(self):
        if not self.counters or self.random.random() < 0.4:
            return super().test()
        relation = self.pick(["<", "<", "<=", ">", ">=", "==", "!=", "!="])
        return binary(relation, self.index(), self.pick([ZERO, number(1), number(3), number(CELLS), name("b")]))

    def loop(self, depth):
        counter, low = "ij"[len(self.counters)], self.pick([0, 0, 0, 1, -1])
        high, stride = self.pick([1, 2, CELLS - 1, CELLS, CELLS, CELLS + 1]), self.pick([1, 1, 1, 2])
        if self.random.random() < 0.25:
            counting, relation, bound = (counter, high, -stride), self.pick([">", ">="]), number(low)
        else:
            counting, relation = (counter, low, stride), self.pick(["<", "<", "<="])
            bound = self.pick([number(high)] * 4 + [binary("&", name("b"), number(7)), *map(name, self.counters)])
        self.counters.append(counter)
        body = self.block(depth + 1, True) or [self.statement(depth + 1, True)]
        self.counters.pop()
        for extra in self.pick([[], [], [[Statement("advance", ())]], self.accumulation()]):
            at = self.random.randint(0, len(body))
            body[at:at] = extra
        return Statement("for", (binary(relation, name(counter), bound),), body, counting=counting)

    def accumulation(self):
        """`c` grows, and is compared with its value of the round before."""
        c, d = name("c"), name("d")
        factor = self.pick([c, binary("*", c, number(self.pick([2, 10, 1000])))])
        total = binary("+", factor, self.pick([number(1), name("a"), binary("&", name("b"), number(7))]))
        test = binary(self.pick(["<", "<=", ">", ">="]), *self.pick([(c, d), (d, c)]))
        leaves = [Statement("mark", ()), *self.pick([[], [Statement("break", ())], [Statement("return", ())]])]
        return [[Statement("set", (d, c)), Statement("set", (c, total)), Statement("if", (test,), leaves)]]

    def statement(self, depth, in_loop):
        roll = self.random.random()
        if depth < 3 and roll < (0.6, 0.15, 0)[len(self.counters)]:
            return self.loop(depth)
        if roll > 0.95:
            return Statement(self.pick(["advance", "rewind"]), ())
        if roll > 0.88 and self.counters:
            return Statement("free", (name(self.pick("hsp")),))
        statement = super().statement(depth, in_loop)
        return self.loop(depth) if statement.kind == "for" else statement

    def function(self):
        return super().function()[:3]
