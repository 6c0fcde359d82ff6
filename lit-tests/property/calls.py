"""Findings in random functions that call each other must agree with running them, in one file and spread over many.

For a longer run, give a count and a seed.
"""
# RUN: %python %s %t 500

import random
import sys
from types import SimpleNamespace

from oracle import verify
from programs import CallingGenerator, Program
from project import Project
from remarks import check

FILES = 25
count, program = int(sys.argv[2]), Program()
generator = CallingGenerator(random.Random(sys.argv[3] if sys.argv[3:] else "calls"), program.functions)
for _ in range(count):
    program.add(generator.function(), is_large=True)

sources = {f"{part}.c": program.text(slice(part, None, FILES)) for part in range(FILES)}
project = Project("spread", sources).compile_all()
project.write({"whole.c": program.text()})
whole = check(project.root / "whole.c", "-O2")
print(dict(verify(program, whole)))
in_callees = [found for found in whole if any(", in 'f" in cause.text for cause in found.causes)]
assert len(in_callees) >= count // 50, len(in_callees)

PREFIXES = {"unstable": "unstable code", "undefined": "undefined behavior"}
spread = [
    SimpleNamespace(**found, prefix=PREFIXES[found["category"]], text=found["message"])
    for found in project.report()["findings"]
]
places = [{(found.line, found.column) for found in findings} for findings in (whole, spread)]
print(len(in_callees), "in callees; only in one file:", places[0] - places[1], "only in many:", places[1] - places[0])
verify(program, [found for found in spread if (found.line, found.column) not in places[0]])
# A file is analysed again only where a guess says that it is worth it.
assert len(places[0] - places[1]) <= len(in_callees) // 10
