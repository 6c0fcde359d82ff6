"""Findings in random uses of the C++ library must agree with running them under its debug mode and sanitizers.

For a longer run, give a count and a seed.
"""
# REQUIRES: sanitizers
# RUN: %python %s %t 250

import os
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from library_programs import generate, text
from remarks import CLANG, check, run

RUNS = 16
scratch, count = Path(sys.argv[1]), int(sys.argv[2])
scratch.mkdir(exist_ok=True)
rng = random.Random(sys.argv[3] if sys.argv[3:] else "library")
functions = [generate(rng, f"f{index}") for index in range(count)]
source = text(functions, is_traced=False)
(scratch / "checked.cpp").write_text(source)
findings = check(scratch / "checked.cpp", "-std=c++20", "-O2", *sys.argv[4:])

lines = source.splitlines()
starts = [number for number, line in enumerate(lines, 1) if line.startswith("long f")]
suspects = sorted({sum(start <= finding.line for start in starts) - 1 for finding in findings})
main = "".join(f"run<{functions[index].type}>(f{index}, {RUNS});\n" for index in suspects)
(scratch / "traced.cpp").write_text(f"{text(functions, is_traced=True)}int main() {{\n{main}}}\n")
watchers = ["-D_GLIBCXX_DEBUG", "-fsanitize=address,null", "-fno-sanitize-recover=all"]
runner = Path(os.environ["PROJECT"], "lit-tests/tools/library_runner.h")
run([CLANG, "--driver-mode=g++", "-std=c++20", "-w", *watchers, "-include", runner, "traced.cpp"], cwd=scratch)
quiet = {"ASAN_OPTIONS": "symbolize=0:detect_leaks=0:print_legend=0", "UBSAN_OPTIONS": "symbolize=0"}
output = subprocess.run(["./a.out"], cwd=scratch, env=quiet, capture_output=True, text=True, check=True).stdout
traces = [line.split() for line in output.splitlines()]
assert len(traces) == RUNS * len(suspects)

problems, borne_out = [], Counter()
for finding in findings:
    line = str(finding.line)
    if finding.prefix == "undefined behavior":
        runs = [trace for trace in traces if line in trace]
        wrong = [trace for trace in runs if trace[-2:] != [line, "stopped"]]
    else:
        condition, value = re.match(r"'(.*?)' is always (true|false)", finding.text).groups()
        assert lines[finding.line - 1] == f"if ({condition}) {{", finding
        opposite = f"{line}={'false' if value == 'true' else 'true'}"
        runs = [trace for trace in traces if line in trace]
        # An outcome that leads into undefined behaviour may be taken, but the run must not end well.
        may_be_taken = "would follow" in finding.text
        wrong = [trace for trace in runs if opposite in trace and not (may_be_taken and trace[-1] == "stopped")]
    problems += [f"line {line}: {finding.text}\n  refuted by {' '.join(trace)}" for trace in wrong[:1]]
    borne_out[finding.kinds[0]] += bool(runs)
print(len(findings), "findings; reached by a run:", dict(borne_out))
assert not problems, "\n".join(problems)
assert {"null-deref", "empty-optional", "buffer-overflow", "invalid-iterator", "use-after-free"} <= set(+borne_out)
