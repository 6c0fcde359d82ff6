"""Findings in random loops must agree with running them, and with the round that they name.

For a longer run, give a count and a seed.
"""
# RUN: %python %s %t 600

import random
import sys
from pathlib import Path

from loop_programs import LoopingGenerator
from oracle import verify
from programs import Program
from remarks import check

source, count = Path(sys.argv[1]).with_suffix(".c"), int(sys.argv[2])
generator, program = LoopingGenerator(random.Random(sys.argv[3] if sys.argv[3:] else "loops")), Program()
for _ in range(count):
    program.add(generator.function())
source.write_text(program.text())

findings = check(source, "-O2")
seen = verify(program, findings)
lines = [program.lines[finding.line - 1] for finding in findings]
in_rounds = [line for line, finding in zip(lines, findings, strict=True) if " round " in finding.text]
seen.update(part for line in in_rounds for part in ("*w", "table[") if part in line)
seen.update("round before" for line in lines if line[:6] + line[-4:] in ("if (c d) {", "if (d c) {"))
print(dict(seen))
rounds = [f"{word} round of the loop" for word in ("first", "second", "last")]
nested = [sort for sort in seen if sort.endswith(("the loops", "an outer loop"))]
assert nested and all(seen[sort] >= count // 300 for sort in (*rounds, "*w", "table[", "round before"))
