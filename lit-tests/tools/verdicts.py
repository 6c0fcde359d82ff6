"""Checks that a finding is `removed` exactly when the assembly lacks the call that its line guards."""

import re
import sys
from pathlib import Path

from remarks import CLANG, check, run

source = sys.argv[1]
lines = enumerate(Path(source).read_text().split("\n"), 1)
guarded = {number: match[1] for number, line in lines if (match := re.search(r" FIRED\((\w+)\);", line))}
for level, expected in [("-O0", {False}), ("-O1", {False, True}), ("-O2", {False, True})]:
    assembly = run([CLANG, "-w", level, "-S", source, "-o", "-"])[0].decode()
    removed = {finding.line: "; removed by" in finding.text for finding in check(source, level)}
    assert removed == {number: f"fired_{name}" not in assembly for number, name in guarded.items()}, (level, removed)
    assert set(removed.values()) == expected
