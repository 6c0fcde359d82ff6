"""Random C functions with pointers, heap blocks, loops and calls, and many spellings of each condition.

An expression is a `Node`, whose text is exactly what the source has. `machine.py` runs the functions.
"""

from dataclasses import dataclass
from pathlib import Path

PRELUDE = """#include <stdbool.h>
#include <iso646.h>
#include <stdlib.h>
struct node { int value; struct node *next; };
static const int table[4] = {0, 1, 7, 2147483647};
static int get(int *from) { return *from; }
static int twice(int x) { return x + x; }
void touch(void);
#define likely(c) __builtin_expect(!!(c), 1)
#define WHEN(c) if (c)
"""
PRELUDE += Path(__file__).with_name("large.h").read_text()
PARAMETERS = "(int a, int b, int *p, int *q, struct node *n)"
CELLS = 4
LOCALS = f"unsigned r = 0; int c = 1, d = a, u, i, j, *s = q, *h = 0, cells[{CELLS}] = {{0}}, *w = cells;"
TABLE = [0, 1, 7, 2**31 - 1]
# How tightly each binary operator binds. Everything else binds more tightly.
BINDS = {"||": 1, "&&": 2, "&": 3, "==": 4, "!=": 4, "<<": 6, "+": 7, "-": 7, "*": 8, "/": 8, "%": 8}
BINDS.update(dict.fromkeys(["<", "<=", ">", ">="], 5))


@dataclass(frozen=True)
class Node:
    kind: str
    text: str
    parts: tuple = ()
    # Where each part starts in the text.
    starts: tuple = ()

    @property
    def binds(self):
        return BINDS.get(self.kind, 9)


@dataclass
class Statement:
    kind: str
    parts: tuple
    body: list = ()
    line: int = 0
    starts: tuple = ()
    callee: "Function" = None
    # A loop's counter, its first value and its step.
    counting: tuple = ("i", 0, 1)


@dataclass
class Function:
    name: str
    body: list
    span: range

    def with_callees(self):
        pending = list(self.body)
        for statement in pending:
            pending += statement.body
        callees = (deeper for call in pending if call.callee for deeper in call.callee.with_callees())
        return {function.name: function for function in (self, *callees)}.values()


class Program:
    def __init__(self):
        self.lines, self.functions, self.owners = [*PRELUDE.splitlines(), ""], [], {}

    def add(self, body, is_large=False):
        name, first = f"f{len(self.functions)}", len(self.lines) + 1
        self.lines.append(f"unsigned {name}{PARAMETERS} {{ {LOCALS}{' LARGE' * is_large}")
        write(body, self.lines)
        self.lines.append("return r; }")
        self.functions.append(Function(name, body, range(first, len(self.lines) + 1)))
        self.owners |= dict.fromkeys(self.functions[-1].span, self.functions[-1])

    def text(self, part=None):
        """With the bodies of some functions, each on its own lines."""
        names = {function.name for function in self.functions[part or slice(None)]}
        lines = [
            line if number not in self.owners or self.owners[number].name in names else ""
            for number, line in enumerate(self.lines, 1)
        ]
        lines[PRELUDE.count("\n")] = "".join(f"unsigned {function.name}{PARAMETERS};" for function in self.functions)
        return "\n".join(lines) + "\n"


def name(text):
    return Node("name", text)


def number(value):
    return Node("number", str(value))


def around(kind, pattern, inner):
    return Node(kind, pattern.format(inner.text), (inner,), (pattern.index("{}"),))


def bracket(inner, needs=10):
    return inner if inner.binds >= needs else around("same", "({})", inner)


def binary(operator, a, b):
    a, b = bracket(a, BINDS[operator]), bracket(b, BINDS[operator] + 1)
    return Node(operator, f"{a.text} {operator} {b.text}", (a, b), (0, len(a.text) + len(operator) + 2))


def unary(kind, pattern, operand):
    return around(kind, pattern, bracket(operand, 9))


NULL, ZERO = Node("number", "NULL"), number(0)


class Generator:
    def __init__(self, random):
        self.random, self.pick, self.recent = random, random.choice, []

    def node(self):
        return self.pick([name("n"), name("n"), unary("next", "{}->next", name("n"))])

    def pointer(self):
        return name(self.pick("ppqsh"))

    def place(self):
        if self.random.random() < 0.6:
            place = unary("load", "*{}", self.pointer())
        else:
            place = unary("load", "{}->value", self.node())
        self.recent.append(place.parts[0])
        return place

    def operand(self):
        roll = self.random.random()
        if roll < 0.6:
            return name(self.pick("aaabbbccdd" * 3 + "u"))
        if roll < 0.85:
            return self.place()
        if roll < 0.92:
            return around("load", "get({})", self.pointer())
        index = self.pick([name("b"), binary("&", name("a"), number(self.pick([1, 3])))])
        self.recent.append(index)
        return around("table", "table[{}]", index)

    def value(self):
        roll, left = self.random.random(), self.operand()
        if roll < 0.4:
            return left
        if roll < 0.45:
            return around("twice", "twice({})", left)
        right = self.pick([self.operand(), number(self.pick([1, 2, 30]))])
        operator = self.pick(["+", "+", "-", "*", "/", "%", "&", "<<"])
        self.recent += [right] * (operator in "/%<<" and right.kind != "number")
        return binary(operator, number(1) if operator == "<<" else left, right)

    def test_for_wrapping(self):
        base, small = name(self.pick("abd")), self.pick([number(1), number(100), name("c")])
        addend = self.pick([small, self.operand(), binary("&", name("b"), name("a")), binary("-", ZERO, name("b"))])
        total = self.pick([binary("+", base, addend), binary("+", addend, base), binary("-", base, addend)])
        return binary(self.pick(["<", ">", "<=", ">="]), *self.pick([(total, base), (base, total)]))

    def test(self):
        """Often about what was just used, as real checks are."""
        roll = self.random.random()
        if roll < 0.2:
            return self.test_for_wrapping()
        if roll < 0.3:
            return self.pick([binary("==", self.pointer(), self.pointer()), binary("<", name("c"), number(3))])
        tested = self.pick([*self.recent[-3:] * 3, self.pointer(), self.node(), name("b"), name("c")])
        is_pointer = tested.text in ("p", "q", "s", "h", "n", "n->next")
        zero = self.pick([NULL, ZERO]) if is_pointer else ZERO
        tests = [tested, tested, binary(self.pick(["==", "!="]), *self.pick([(tested, zero), (zero, tested)]))]
        return self.pick(tests if is_pointer else [*tests, binary(">", tested, number(self.pick([3, 31])))])

    def spelling(self, test):
        for _ in range(self.pick([0, 1, 1, 2, 2, 3, 4])):
            roll = self.random.random()
            if roll < 0.5:
                test = unary("not", self.pick(["!{}", "!{}", "!{}", "not {}"]), test)
            elif roll < 0.75:
                test = bracket(test)
            elif roll < 0.85:
                test = unary("bool", "(bool){}", test)
            elif roll < 0.9 and test.kind == "not":
                test = unary("same", "(int){}", test)
            elif roll < 0.95:
                test = around("bool", "likely({})", test)
            elif test.kind == "not":
                test = binary(self.pick(["==", "!=", "&"]), test, number(self.pick([0, 1])))
        return test

    def condition(self):
        test = self.spelling(self.test())
        if self.random.random() < 0.2:
            test = self.spelling(binary(self.pick(["&&", "||"]), test, self.spelling(self.test())))
        return test

    def statement(self, depth, in_loop):
        roll = self.random.random()
        if roll < 0.35 and depth < 2:
            body = self.block(depth + 1, in_loop) + [Statement("mark", ())]
            body += [Statement("break" if in_loop else "return", ())] * (self.random.random() < 0.3)
            return Statement(self.pick(["if", "if", "if", "WHEN"]), (self.condition(),), body)
        if roll < 0.43 and depth < 2 and not in_loop:
            bound = self.pick([number(0), number(2), number(5), number(40), binary("&", name("b"), number(3))])
            return Statement("for", (binary("<", name("i"), bound),), self.block(depth + 1, True))
        if roll < 0.7:
            target = name(self.pick("ccddu"))
            return Statement(
                "set", (target, self.pick([self.value(), self.value(), binary("+", name("c"), number(1))]))
            )
        if roll < 0.8:
            return Statement("set", (self.place(), self.pick([ZERO, name("a"), self.place()])))
        if roll < 0.85:
            return Statement("set", (name("s"), self.pick([name("p"), name("h"), NULL])))
        if roll < 0.89:
            return Statement("set", (unary("next", "{}->next", self.node()), self.pick([NULL, name("n")])))
        if roll < 0.94:
            return Statement("set", (name("h"), Node("allocate", "calloc(1, sizeof(int))")))
        return Statement("free", (name(self.pick("hhs")),)) if roll < 0.97 else Statement("touch", ())

    def block(self, depth, in_loop):
        return [self.statement(depth, in_loop) for _ in range(self.random.randint(*(0, 2) if depth else (2, 5)))]

    def function(self):
        self.recent = []
        start = [Statement("set", (name("h"), Node("allocate", "calloc(1, sizeof(int))")))]
        return start * (self.random.random() < 0.8) + self.block(0, False)


class CallingGenerator(Generator):
    """Its functions are short, call the ones just before them, and may end the program."""

    def __init__(self, random, functions):
        super().__init__(random)
        self.functions = functions

    def call(self):
        callee = self.pick(self.functions[-6:])
        numbers = [self.pick([name("a"), name("b"), name("b"), name("c"), ZERO, number(32)]) for _ in "ab"]
        pointers = [self.pick([self.pointer()] * 9 + [NULL]) for _ in "pq"]
        arguments = (*numbers, *pointers, self.node())
        self.recent += self.random.sample([argument for argument in arguments if argument.kind != "number"], 1)
        return Statement("call", arguments, callee=callee)

    def statement(self, depth, in_loop):
        roll = self.random.random()
        if roll < 0.25 and len(self.functions) % 12 > 2:
            return self.call()
        if 0.25 < roll < 0.3:
            return Statement("if", (self.condition(),), [Statement("abort", ())])
        if 0.3 < roll < 0.33:
            return Statement("free", (name(self.pick("pq")),))
        return super().statement(depth, in_loop)

    def block(self, depth, in_loop):
        return [self.statement(depth, in_loop) for _ in range(self.random.randint(*(0, 2) if depth else (1, 4)))]


def write(statements, lines):
    """Appends each statement as a line of its own, and gives it its number."""
    for statement in statements:
        statement.line = len(lines) + 1
        pattern = {
            "set": "{} = {};",
            "if": "if ({}) {{",
            "WHEN": "WHEN({}) {{",
            "for": "for ({0} = {1}; {{}}; {0} += {2}) {{{{".format(*statement.counting),
            "advance": "w++;",
            "rewind": "w = cells;",
            "free": "free({});",
            "touch": "touch();",
            "abort": "abort();",
            "call": statement.callee and f"c = {statement.callee.name}({{}}, {{}}, {{}}, {{}}, {{}});",
            "mark": "r = r * 3 + 1;",
            "break": "break;",
            "return": "return r;",
        }[statement.kind]
        lines.append(pattern.format(*(part.text for part in statement.parts)))
        statement.starts = tuple(
            len(pattern.format(*(part.text for part in statement.parts[:index]), *"@@@@@").partition("@")[0])
            for index in range(len(statement.parts))
        )
        if pattern.endswith("{"):
            write(statement.body, lines)
            lines.append("}")
