"""Random C functions with loops, arrays and calls, and small changes to their text. driver.c runs them."""

import re
from collections.abc import Callable
from random import Random

DECLARATIONS = """\
extern unsigned total, table[512];
void emit(unsigned);
unsigned next(void);
void keep(unsigned *);
"""
PARAMETERS = "unsigned *a, unsigned *b, unsigned char *s, int n, int x, unsigned y"
SCALARS = ["x", "y", "u", "v"]
CONSTANTS = [0, 1, 1, 2, 3, 4, 7, 8, 31, 100, 255]
RELATIONS = ["<", "<=", ">", ">=", "==", "!="]
OPERATORS = ["+", "+", "-", "*", "&", "|", "^"]
# Each ends, and keeps its counter between 0 and 300, as the driver does with `n`.
LOOPS = [
    "for (int # = 0; # < n; #++) {",
    "for (int # = 0; # < n; #++) {",
    "for (int # = 1; # <= n; # += 2) {",
    "for (int # = n; # > 0; #--) {",
    "for (long # = 0; # < n; #++) {",
    "for (int # = 0; # < 4; #++) {",
    "for (unsigned # = 0; # != 200; #++) {",
    "for (int # = 0; # < n && s[#]; #++) {",
]


class Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.counters: list[str] = []

    def place(self) -> str:
        choice = self.random.choice
        counted = [index for counter in self.counters for index in (counter, counter, counter, f"{counter} + 1")]
        index = choice([*counted, choice(["0", "1", "y & 7"])])
        local = f"t[{choice([*self.counters, 'y', '1'])} & 3]"
        return choice([f"a[{index}]", f"a[{index}]", f"b[{index}]", f"s[{index}]", f"table[{index}]", "total", local])

    def expression(self, depth: int) -> str:
        choice, roll = self.random.choice, self.random.randrange(12)
        if depth == 0 or roll < 3:
            return choice([self.place(), choice(SCALARS + self.counters), choice(SCALARS), str(choice(CONSTANTS))])
        left, right = self.expression(depth - 1), self.expression(depth - 1)
        if roll == 3:
            return f"({left} {choice(['<<', '>>', '/', '%'])} {choice([1, 2, 3, 8])})"
        if roll == 4:
            return f"({self.condition()} ? {left} : {right})"
        if roll == 5:
            return f"({choice(['signed char', 'unsigned short', 'int'])}){left}"
        return f"({left} {choice(OPERATORS)} {right})"

    def condition(self) -> str:
        choice = self.random.choice
        left = choice([self.place(), *SCALARS, *self.counters])
        return f"{left} {choice(RELATIONS)} {self.expression(0)}"

    def statement(self, depth: int) -> list[str]:
        choice, roll = self.random.choice, self.random.randrange(14 if depth else 10)
        if roll < 3:
            return [f"{choice(SCALARS)} {choice(['=', '+=', '^='])} {self.expression(2)};"]
        if roll < 7:
            return [f"{self.place()} {choice(['=', '=', '+='])} {self.expression(1)};"]
        if roll < 9:
            return [choice([f"emit({self.expression(1)});", "u += next();", f"keep({choice(['&u', 't', 'a'])});"])]
        if roll == 9:
            leave = choice(["break", "continue"]) if self.counters else f"return {self.expression(1)}"
            return [f"if ({self.condition()}) {leave};"]
        if roll < 12:
            return [f"if ({self.condition()}) {{", *self.block(depth - 1), "} else {", *self.block(0), "}"]
        return self.loop(depth)

    def loop(self, depth: int) -> list[str]:
        self.counters.append("ij"[len(self.counters)])
        lines = [self.random.choice(LOOPS).replace("#", self.counters[-1]), *self.block(depth - 1), "}"]
        self.counters.pop()
        return lines

    def block(self, depth: int) -> list[str]:
        return [f"  {line}" for _ in range(self.random.randint(1, 2)) for line in self.statement(depth)]


def body(random: Random) -> list[str]:
    """The lines of a function that `define` completes."""
    writer = Writer(random)
    parts = [writer.statement(1) for _ in range(random.randint(1, 3))]
    if random.randrange(4):
        parts.insert(random.randint(0, len(parts)), writer.loop(random.randint(1, 2)))
    return [*(line for part in parts for line in part), f"return u + v + {writer.expression(1)};"]


def define(name: str, lines: list[str]) -> str:
    text = "".join(f"  {line}\n" for line in ["unsigned u = 0, t[4] = {1, 2, 3, 4};", "int v = x;", *lines])
    return f"unsigned {name}({PARAMETERS}) {{\n{text}}}\n"


# The lines that take the place of one line and the next, or None where it does not apply.
Mutation = Callable[[Random, str, str], list[str] | None]


def substitution(pattern: str, others: Callable[[str], list[str]], where: str = "") -> Mutation:
    def change(random: Random, line: str, following: str) -> list[str] | None:
        matches = list(re.finditer(pattern, line))
        if not matches or not re.search(where, line):
            return None
        match = random.choice(matches)
        other = random.choice([it for it in others(match[0]) if it != match[0]])
        return [line[: match.start()] + other + line[match.end() :], following]

    return change


def neighbours(number: str) -> list[str]:
    return [str(int(number) + 1), str(abs(int(number) - 1))]


def is_simple(line: str) -> bool:
    return line.endswith(";") and not line.startswith("return")


def drop(pattern: str) -> Mutation:
    return lambda _, line, following: [following] if is_simple(line) and re.search(pattern, line) else None


def swap(_: Random, line: str, following: str) -> list[str] | None:
    return [following, line] if is_simple(line) and is_simple(following) and line != following else None


def skip_late_round(random: Random, line: str, following: str) -> list[str] | None:
    counter = re.search(r"for \(\w+ (\w)", line)
    return counter and [line, f"if ({counter[1]} == {random.choice([3, 17, 65, 199])}) continue;", following]


MUTATIONS: list[tuple[str, Mutation]] = [
    ("constant", substitution(r"\b\d+\b", neighbours)),
    ("operator", substitution(r"(?<= )([-+*&|^/%]|<<|>>)(?= )", lambda _: [*OPERATORS, ">>"])),
    ("comparison", substitution(r"(?<= )([<>]=?|[=!]=)(?= )", lambda _: RELATIONS)),
    ("other operand", substitution(r"(?<!&)\b[xyuv]\b", lambda _: SCALARS)),
    ("other array", substitution(r"\b(a|b|table)(?=\[)", lambda _: ["a", "b", "table"])),
    ("loop bound or step", substitution(r"\b(n|\d+)\b", lambda it: [f"{it} + 1", f"{it} - 1"], "for ")),
    ("late round", skip_late_round),
    ("dropped store", drop(r"(\]|total) \S?= ")),
    ("dropped call", drop(r"emit|next|keep")),
    ("moved store or call", swap),
]


def mutate(random: Random, lines: list[str]) -> tuple[str, list[str]]:
    """The kind of the change, and the changed lines."""
    while True:
        (kind, mutation), at = random.choice(MUTATIONS), random.randrange(len(lines))
        if changed := mutation(random, lines[at], "".join(lines[at + 1 : at + 2])):
            return kind, [*lines[:at], *filter(None, changed), *lines[at + 2 :]]
