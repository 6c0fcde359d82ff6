"""Random functions over four-bit integers: a generator, a printer for LLVM's IR, and an interpreter.

The interpreter shares no code with the checker. A function is a list of statements over variables:
("set", line, variable, operator, a, b), ("test", line, variable, relation, a, b),
("if", line, relation, a, b, then, otherwise), ("while", line, relation, a, b, body), ("stop",) and ("call",).
"""

import itertools
import operator
from collections import defaultdict

BITS, VARIABLES, INPUTS = 4, "abcd", "ab"
SIZE = 1 << BITS
OPERATORS = (
    ["add nsw"] * 4 + ["sub nsw", "mul nsw"] * 2 + "add sub mul and or xor udiv sdiv urem srem shl lshr ashr".split()
)
RELATIONS = "eq ne slt sle sgt sge slt sgt ult ule ugt uge".split()


def signed(value):
    return value - SIZE if value >= SIZE // 2 else value


def compute(name, a, b):
    """The result under C*, and whether C leaves it undefined."""
    x, y = signed(a), signed(b)
    base = name.split()[0]
    if base in ("add", "sub", "mul"):
        exact = getattr(operator, base)(x, y)
        return exact % SIZE, "nsw" in name and exact != signed(exact % SIZE)
    if base in ("and", "or", "xor"):
        return {"and": a & b, "or": a | b, "xor": a ^ b}[base], False
    if base in ("shl", "lshr", "ashr"):
        return {"shl": a << b, "lshr": a >> b, "ashr": x >> b}[base] % SIZE, b >= BITS
    if b == 0:
        return {"udiv": SIZE - 1, "sdiv": 1 if x < 0 else SIZE - 1}.get(base, a), True
    quotient = int(x / y)
    result = {"udiv": a // b, "urem": a % b, "sdiv": quotient, "srem": x - quotient * y}[base]
    return result % SIZE, base[0] == "s" and quotient == SIZE // 2


def compare(relation, a, b):
    a, b = (signed(a), signed(b)) if relation[0] == "s" else (a, b)
    return getattr(operator, relation[-2:])(a, b)


class Generator:
    def __init__(self, random):
        self.random, self.lines, self.last = random, itertools.count(1), None

    def operand(self, constant_odds):
        choice = self.random.choice
        return choice([0, 0, 1, 1, 2, 3, 4, 7, 8, 15]) if self.random.random() < constant_odds else choice(VARIABLES)

    def assignment(self):
        target = self.random.choice(VARIABLES)
        left = target if self.random.random() < 0.3 else self.operand(0.1)
        self.last = ("set", next(self.lines), target, self.random.choice(OPERATORS), left, self.operand(0.4))
        return self.last

    def comparison(self):
        """Often about the last operation, as real checks are."""
        related = [value for value in (self.last or ())[2:] if value in list(VARIABLES)] or VARIABLES
        left = self.random.choice(related)
        return self.random.choice(RELATIONS), left, self.random.choice([self.operand(1), self.random.choice(related)])

    def test(self):
        return ("test", next(self.lines), self.random.choice(VARIABLES), *self.comparison())

    def straight(self):
        return [self.assignment() for _ in range(self.random.randint(1, 4))] + [self.test()]

    def block(self, depth, loops):
        statements = []
        for _ in range(self.random.randint(0 if depth else 2, 3 if depth else 5)):
            roll = self.random.random()
            if roll < 0.3 and depth < 2:
                head = (next(self.lines), *self.comparison())
                if loops and roll < 0.15:
                    statements.append(("while", *head, self.block(depth + 1, loops) + [self.assignment()]))
                else:
                    statements.append(("if", *head, self.block(depth + 1, loops), self.block(depth + 1, loops)))
            elif roll > 0.93:
                statements.append(("stop",) if depth and roll > 0.96 else ("call",))
            else:
                statements.append(self.test() if roll > 0.8 else self.assignment())
        return statements


class Printer:
    """Prints functions as clang would: variables in memory, and a position for each operation."""

    def __init__(self):
        self.code, self.nodes, self.names = [], [], itertools.count()

    def node(self, text):
        self.nodes.append(text)
        return f"!{len(self.nodes) + 2}"

    def emit(self, text):
        name = f"%v{next(self.names)}"
        self.code.append(f"  {name} = {text}")
        return name

    def operation(self, line, text, a, b):
        a, b = (self.emit(f"load i{BITS}, ptr %{v}") if isinstance(v, str) else signed(v) for v in (a, b))
        return self.emit(
            f"{text} i{BITS} {a}, {b}, !dbg " + self.node(f"!DILocation(line: {line}, column: 1, scope: {self.scope})")
        )

    def function(self, name, statements):
        self.scope = self.node(
            f'distinct !DISubprogram(name: "{name}", file: !1, line: {len(self.nodes) + 1}, '
            "type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)"
        )
        self.code.append(f"define void @{name}(i{BITS} %a.in, i{BITS} %b.in) !dbg {self.scope} {{")
        for variable, initial in zip(VARIABLES, ["%a.in", "%b.in", "1", "%a.in"], strict=True):
            self.code += [f"  %{variable} = alloca i{BITS}", f"  store i{BITS} {initial}, ptr %{variable}"]
        self.block(statements)
        self.code.append("  ret void\n}")

    def block(self, statements):
        for kind, *parts in statements:
            top, yes, no, end = (f"b{next(self.names)}" for _ in range(4))
            if kind in ("set", "test"):
                line, variable, name, a, b = parts
                value = self.operation(line, name if kind == "set" else f"icmp {name}", a, b)
                value = value if kind == "set" else self.emit(f"zext i1 {value} to i{BITS}")
                self.code.append(f"  store i{BITS} {value}, ptr %{variable}")
            elif kind in ("if", "while"):
                line, relation, a, b, *arms = parts
                self.code.append(f"  br label %{top}\n{top}:")
                self.code.append(
                    f"  br i1 {self.operation(line, f'icmp {relation}', a, b)}, label %{yes}, label %{no}\n{yes}:"
                )
                self.block(arms[0])
                self.code.append(f"  br label %{end if kind == 'if' else top}\n{no}:")
                self.block(arms[1] if kind == "if" else [])
                self.code.append(f"  br label %{end}\n{end}:")
            else:
                self.code.append(f"  ret void\n{end}:" if kind == "stop" else "  call void @may_exit()")

    def module(self):
        nodes = [
            "distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: LineTablesOnly)",
            '!DIFile(filename: "tiny", directory: "")',
            '!{i32 2, !"Debug Info Version", i32 3}',
            *self.nodes,
        ]
        ending = ["declare void @may_exit()", "!llvm.dbg.cu = !{!0}", "!llvm.module.flags = !{!2}"]
        return "\n".join(self.code + ending + [f"!{number} = {node}" for number, node in enumerate(nodes)])


class Observations:
    """What happens at each line, over all inputs."""

    def __init__(self, statements):
        # A check's outcomes under C*, and the outcomes and variables in executions that are defined.
        self.outcomes, self.defined_outcomes = defaultdict(set), defaultdict(list)
        # Whether an operation is undefined, in executions that were defined up to it.
        self.undefined, self.reached = defaultdict(set), set()
        for a, b in itertools.product(range(SIZE), repeat=2):
            self.values, self.is_defined, self.pending, self.fuel = {"a": a, "b": b, "c": 1, "d": a}, True, [], 100
            self.execute(statements)
            self.commit()

    def commit(self):
        """An execution may end here: at its end, or in a call that does not return."""
        for line, outcome in self.pending if self.is_defined else []:
            self.defined_outcomes[line].append(outcome)
        self.pending = []

    def decide(self, line, relation, a, b):
        operands = [self.values.get(a, a), self.values.get(b, b)]
        outcome = compare(relation, *operands)
        self.outcomes[line].add(outcome)
        self.pending.append((line, (outcome, *operands)))
        return outcome

    def execute(self, statements):
        """Returns whether the function goes on."""
        for kind, *parts in statements:
            if kind == "set":
                line, variable, name, a, b = parts
                self.values[variable], undefined = compute(name, self.values.get(a, a), self.values.get(b, b))
                self.reached.add(line)
                if self.is_defined:
                    self.undefined[line].add(undefined)
                self.is_defined &= not undefined
            elif kind == "test":
                self.values[parts[1]] = int(self.decide(parts[0], *parts[2:]))
            elif kind == "if":
                if not self.execute(parts[4] if self.decide(*parts[:4]) else parts[5]):
                    return False
            elif kind == "while":
                while self.decide(*parts[:4]):
                    if not self.execute(parts[4]):
                        return False
                    self.fuel -= 1
                    if self.fuel < 0:
                        # What follows is not known, so the outcomes since the last call prove nothing.
                        self.pending = []
                        return False
            elif kind == "call":
                self.commit()
            else:
                return False
        return True
