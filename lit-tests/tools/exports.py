"""Runs the plugin's export, holds it to its contract, and interprets bodies that have one block."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

CLANG, LLVM = os.environ["CLANG"], int(os.environ["LLVM"])
LOAD = f"-fpass-plugin={os.environ['PLUGIN']}"
COMMON = ["-w", "-fno-discard-value-names", "-c", "-emit-llvm"]
POISON = "poison"
THREW = 2**32 - 1


def clang(*arguments, source=None, **variables):
    command = [CLANG, LOAD, *COMMON, *map(str, arguments)]
    return subprocess.run(command, input=source, env={**os.environ, **variables}, capture_output=True, text=True)


def run(mode, *arguments, source=None):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "export.json")
        result = clang(*arguments, source=source, STACK_EXPORT=str(path), STACK_OPTIONS=mode)
        assert result.returncode == 0, result.stderr
        return Export(json.loads(path.read_text()))


def export(source, language="ir", flags=(), mode="export"):
    return run(mode, "-O2", *flags, "-x", language, "-", "-o", "/dev/null", source=source)


def both(source, language, flags=()):
    """The module before and after its functions are optimised alone."""
    with tempfile.TemporaryDirectory() as directory:
        bitcode = Path(directory, "optimised.bc")
        flags = ["-O2", "-gline-tables-only", *flags, "-x", language, "-", "-o", bitcode]
        before = run("export-and-isolate", *flags, source=source)
        subprocess.run(["opt", "-passes=verify", "-disable-output", bitcode], check=True)
        after = run("export-optimised", "-O0", bitcode, "-o", "/dev/null")
    assert list(before.bodies) == list(after.bodies), list(after.bodies)
    return before, after


def split(variant):
    return (variant, None) if isinstance(variant, str) else next(iter(variant.items()))


class Export:
    def __init__(self, data):
        self.data, self.globals = data, data["symbols"]["globals"]
        assert len(set(data["type_names"])) == len(data["symbols"]["types"])
        self.symbols = {it["name"]: it for it in self.globals}
        self.declarations = dict(zip(self.symbols, data["declarations"], strict=True))
        assert len(self.symbols) == len(self.globals) and "" not in self.symbols
        self.bodies = {body["name"]: Body(self, body) for body in data["bodies"]}

    def __getitem__(self, name):
        assert not self.bodies[name].unmodelled, self.bodies[name].unmodelled
        return self.bodies[name]


class Value:
    def __init__(self, data):
        (self.op, self.details), (self.kind, size) = split(data["op"]), split(data["ty"])
        self.width = size["width"] if self.kind == "Pointer" else size
        self.span, self.operands = slice(*data["operands"]), []


class Body:
    def __init__(self, module, data):
        function, self.module, self.unmodelled = data["function"], module, data["unmodelled"]
        self.values = values = [Value(value) for value in function["values"]]
        for value in values:
            value.operands = [values[index] for index in function["operands"][value.span]]
        self.arguments = [values[index] for index in function["arguments"]]
        self.names = {(values[index].op, name) for index, name in data["names"]}
        self.instructions = [values[index] for block in function["blocks"] for index in block["instructions"]]
        self.definition = module.globals[function["frames"][0]["function"]]["definition"]
        if self.unmodelled:
            return
        assert len(self.definition["parameters"]) == len(self.arguments)
        for value in values:
            assert value.op not in ("Unknown", "Effect"), data["name"]
            assert value.kind != "Unmodelled" or value.op == "Call", data["name"]
            assert value.op == "Part" or all(operand.width for operand in value.operands), data["name"]
        for block in function["blocks"]:
            assert values[block["instructions"][-1]].op != "Jump" or len(block["successors"]) == 1

    def all(self, op):
        return [value for value in self.instructions if value.op == op]

    def callee(self, call):
        return self.module.globals[call.operands[0].details["id"]]["name"] if call.operands[0].op == "Global" else ""

    def calls(self, prefix=""):
        return [call for call in self.all("Call") if self.callee(call).startswith(prefix)]

    def callees(self):
        return [self.callee(call) for call in self.calls()]

    def evaluate(self, *arguments):
        """The lanes that it returns. The global with id n lies at 4096 * (n + 1)."""
        known = {it: number % 2**it.width for it, number in zip(self.arguments, arguments, strict=True)}
        for value in self.instructions:
            operands = [known[it] if it in known else leaf(it) for it in value.operands]
            if value.op == "Return":
                return operands
            result = compute(value, operands)
            known[value] = result if result == POISON else result % 2**value.width


def leaf(value):
    if value.op == "Global":
        return 4096 * (value.details["id"] + 1) + value.details["offset"]
    return POISON if value.op == "Poison" else value.details["high"] << 64 | value.details["low"]


def compute(value, operands):
    if value.op == "Select" and operands[0] != POISON:
        return operands[1] if operands[0] else operands[2]
    if POISON in operands:
        return POISON
    widths = [it.width for it in value.operands]
    signed = [number - (number >> width - 1 << width) for number, width in zip(operands, widths, strict=True)]
    if value.op == "Convert":
        return {"Signed": signed, "Unsigned": operands}[value.details][0]
    if value.op == "Offset":
        step, details = split(value.details["step"])
        return operands[0] + (details["offset"] if step == "Member" else details["size"] * signed[1])
    if value.op == "Compare":
        a, b = signed if value.details["signed"] else operands
        relations = {"Equal": a == b, "Unequal": a != b, "Less": a < b, "AtMost": a <= b, "Greater": a > b}
        return int(relations[value.details["relation"]])
    (a, b), operator = operands, value.details["operator"]
    if operator in ("Shl", "LShr"):
        return POISON if b >= value.width else a << b if operator == "Shl" else a >> b
    result = {"Add": a + b, "Sub": a - b, "Mul": a * b, "And": a & b, "Or": a | b, "Xor": a ^ b}[operator]
    return POISON if value.details["must_not_wrap"] and not 0 <= result < 2**value.width else result
