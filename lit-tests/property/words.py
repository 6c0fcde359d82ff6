"""Each word of a finding in random C functions must agree with running them: its sense, simpler test and input.

For a longer run, give a count and a seed.
"""
# RUN: %python %s %t 700

import operator
import random
import re
import sys
from collections import Counter
from pathlib import Path

from machine import COMPARE, Run, wrap
from programs import BINDS, HEAD, PRELUDE, Generator, write
from remarks import CLANG, LOAD, REMARKS, parse, run

# How many runs try to refute a finding, and how many may be needed to replay it.
TRIALS, REPLAYS = 300, 30000
source, count = Path(sys.argv[1]).with_suffix(".c"), int(sys.argv[2])
dice = random.Random(sys.argv[3] if sys.argv[3:] else "words")
generator, lines, owners, functions = Generator(dice), PRELUDE.splitlines(), {}, []
for index in range(count):
    functions.append(generator.function())
    first = len(lines) + 1
    lines.append(f"unsigned f{index}{HEAD}")
    write(functions[-1], lines)
    lines.append("return r; }")
    owners |= dict.fromkeys(range(first, len(lines) + 1), (functions[-1], range(first, len(lines) + 1)))
source.write_text("\n".join(lines) + "\n")


def nodes(statements):
    pending = [part for statement in statements for part in statement.parts]
    for node in pending:
        pending += node.parts
    return pending + [node for statement in statements for node in nodes(statement.body)]


def inputs(finding):
    listed = re.search(r"meant to fire (?:for|after an iteration with) ([^;]*)", finding.text)
    pairs = re.findall(r"(.+?) = (NULL|0x\w+|-?\d+)(?:, |$)", listed[1]) if listed else []
    return {name: 0 if value == "NULL" else int(value, 0) for name, value in pairs}


def replays(statements, given, shows):
    """Whether a run in which each name has its value shows what the finding is about."""
    for _ in range(REPLAYS):
        trial = Run(statements, dice, given)
        if shows(trial) and all({value, wrap(value)} & trial.seen[name] for name, value in given.items()):
            return True
    return False


def check_undefined(finding, statements, trials):
    if not re.search(r"&&|\|\|", lines[finding.line - 1]):
        for trial in trials:
            passed = trial.visits[: trial.before_undefined]
            assert finding.line not in (line for line, _ in passed), "a run gets past it"
    assert replays(statements, {}, lambda trial: (finding.line, finding.kinds[0]) in trial.undefined), "not reached"
    return "undefined"


def check_unstable(finding, statements, trials):
    said = re.match(r"'(.*?)' (?:is always (true|false)|becomes '(.*?)')", finding.text)
    if not said:
        return "without a sense"
    quote, always, simpler = said.groups()
    known = {node.text: node for node in nodes(statements)}
    text, column = lines[finding.line - 1], finding.column
    starts = [at for at in range(column, 0, -1) if text.startswith(quote, at - 1) and column < at + len(quote)]
    assert quote in known and starts, "the quote is no expression at that place"
    if simpler:
        addend, relation = re.fullmatch(r"(.*) (<|<=|>|>=) 0", simpler).groups()
        assert known[addend].binds > BINDS[relation], "the simpler test lacks brackets"

    def differs(visits):
        for line, values in visits:
            if line == finding.line and (starts[0], quote) in values:
                by_text = {text: value for (_, text), value in values.items()}
                expected = getattr(operator, COMPARE[relation])(by_text[addend], 0) if simpler else always == "true"
                if bool(values[starts[0], quote]) != expected:
                    return True
        return False

    assert not any(differs(trial.visits[: trial.defined]) for trial in trials), "a defined run refutes it"
    assert replays(statements, inputs(finding), lambda trial: differs(trial.visits)), "the input does not fire it"
    return "simpler" if simpler else "forward" if "would follow" in finding.text else always


seen, problems = Counter(), []
_, output = run([CLANG, "-O2", *REMARKS, "-Rpass-missed=^stack$", *LOAD, "-c", source, "-o", "-"], "discard-module")
assert "skipped" not in output, output
for finding in parse(output):
    statements, span = owners[finding.line]
    trials = [Run(statements, dice) for _ in range(TRIALS)]
    try:
        seen[
            (check_undefined if finding.prefix == "undefined behavior" else check_unstable)(finding, statements, trials)
        ] += 1
        seen.update(finding.kinds)
    except AssertionError as error:
        problems.append(
            "\n".join([f"{error}: line {finding.line}: {finding.text}", *(f"{n} {lines[n - 1]}" for n in span)])
        )

print(dict(seen), output.count("undecided"), "undecided")
assert not problems, f"{len(problems)} problems:\n" + "\n\n".join(problems)
assert all(
    seen[sort] >= count // 200 for sort in ("true", "false", "simpler", "forward", "undefined", "use-after-free")
)
assert seen["without a sense"] < (seen["true"] + seen["false"]) // 4
