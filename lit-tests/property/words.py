"""Each word of a finding in random C functions must agree with running them: its sense, simpler test and input.

For a longer run, give a count and a seed.
"""
# RUN: %python %s %t 700

import random
import sys
from pathlib import Path

from oracle import verify
from programs import Generator, Program
from remarks import CLANG, LOAD, REMARKS, parse, run

source, count = Path(sys.argv[1]).with_suffix(".c"), int(sys.argv[2])
generator, program = Generator(random.Random(sys.argv[3] if sys.argv[3:] else "words")), Program()
for _ in range(count):
    program.add(generator.function())
source.write_text(program.text())

_, output = run([CLANG, "-O2", *REMARKS, "-Rpass-missed=^stack$", *LOAD, "-c", source, "-o", "-"], "discard-module")
assert "skipped" not in output, output
seen = verify(program, parse(output))
print(dict(seen), output.count("undecided"), "undecided")
assert all(
    seen[sort] >= count // 200 for sort in ("true", "false", "simpler", "forward", "undefined", "use-after-free")
)
assert seen["without a sense"] < (seen["true"] + seen["false"]) // 4
