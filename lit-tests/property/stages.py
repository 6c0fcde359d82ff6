"""On every marked test, the IR passes its verifier, and Z3 gives each query the answer that Stack's solver gave."""
# REQUIRES: z3
# RUN: %python %s

import os
import re
import subprocess
from pathlib import Path

from remarks import CLANG, LOAD

tests = Path(os.environ["PROJECT"], "lit-tests")
sources = [path for path in sorted(tests.rglob("*.c*")) if path.suffix != ".py" and "%expect" in path.read_text()]
# Some need a library that may be missing.
sources = [path for path in sources if "\n// REQUIRES" not in path.read_text()]
seen = {"sat": 0, "unsat": 0}
for source in sources:
    flags = " ".join(re.findall(r"(?m)^// flags: (.*)", source.read_text())).split()

    def printed(options, source=source, flags=flags):
        command = [CLANG, *LOAD, "-O2", "-w", "-Rpass-missed=^stack$", *flags, "-c", source, "-o", "/dev/null"]
        environment = {**os.environ, "STACK_OPTIONS": options}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr

    functions = printed("print=lifted,print=prepared")
    assert "; prepared of" in functions and "; malformed" not in functions, source

    queries = sorted(set(re.findall(r"(?ms)^; (Sat|Unsat) [^\n]*\n(.*?^\(reset\)\n)", printed("print=queries"))))
    script = "".join(query for _, query in queries)
    answers = subprocess.run(["z3", "-in", "-t:100"], input=script, capture_output=True, text=True).stdout.splitlines()
    for (ours, query), theirs in zip(queries, answers, strict=True):
        assert theirs in (ours.lower(), "unknown"), f"{source}: {ours}, but Z3 says {theirs}:\n{query}"
        seen[ours.lower()] += theirs != "unknown"
assert min(seen.values()) > 100, seen
print(seen)
