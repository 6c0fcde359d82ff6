"""Random programs and modules: no crash, no changed object, and the same remarks twice.

For a longer run: ./x test --filter generated -Drandom=1000
"""
# REQUIRES: csmith, llvm-stress
# RUN: %python %s %t csmith %random
# RUN: %python %s %t llvm-stress %random

import sys
from pathlib import Path

from remarks import CLANG, LOAD, PLUGIN, REMARKS, run

scratch, generator, count = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
scratch.mkdir(exist_ok=True)
findings = 0
for seed in range(1, count + 1):
    if generator == "csmith":
        run(["csmith", "--seed", str(seed), "--max-funcs", "4", "-o", "random.c"], cwd=scratch)
        plain = [CLANG, *REMARKS, ["-O2", "-O0"][seed % 2], "-I/usr/include/csmith", "-c", "random.c", "-o", "-"]
        loaded = [*plain, *LOAD, "-Rpass-missed=^stack$", "-Rpass-analysis=^stack$"]
    else:
        run(["llvm-stress", f"-seed={seed}", f"-size={100 + seed % 10 * 100}", "-o", "random.ll"], cwd=scratch)
        plain = ["opt", "-S", "random.ll"]
        listening = [f"-pass-remarks{sort}=stack" for sort in ("", "-missed", "-analysis")]
        loaded = [*plain, f"-load-pass-plugin={PLUGIN}", "-passes=stack", *listening]
    options = "pedantic" if seed % 3 == 0 else ""
    code, remarks = run(loaded, options, cwd=scratch)
    assert (code, remarks) == run(loaded, options, cwd=scratch), f"seed {seed}: two runs differ"
    assert code == run(plain, cwd=scratch)[0], f"seed {seed}: the output changed"
    assert " checks, " in remarks and "internal error" not in remarks and "could not be run" not in remarks, (
        seed,
        remarks,
    )
    findings += remarks.count("unstable code: ") + remarks.count("undefined behavior: ")
print(f"{count} inputs from {generator}, {findings} findings")
