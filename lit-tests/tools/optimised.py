"""optimised.py FILE [FLAGS]: compares each function with its optimised self, and checks the marks.

A mark is a comment on the line of the function's name, or on the line before:

  equivalent
  relies: KINDS      exactly these; a line marked "cause" holds each cause, if the function has such a line
  proved             either of those, where versions of clang differ
  unknown: TEXT      the reason contains the text
"""

import json
import re
import subprocess
import sys
from pathlib import Path

MARK = re.compile(r"// (equivalent|relies|proved|unknown)(?:: (.*))?$")

source = Path(sys.argv[1])
lines = dict(enumerate(source.read_text().splitlines(), 1))
marks = {number: mark for number, line in lines.items() if (mark := MARK.search(line))}
command = ["stack-equiv", "--format=json", "--no-cache", source, "--", "-O2", "-w", *sys.argv[2:]]
wrong = []
for function in json.loads(subprocess.check_output(command))["functions"]:
    result, text = (marks.pop(function["line"], None) or marks.pop(function["line"] - 1)).groups()
    expected = {n for n in range(function["line"], function["last_line"] + 1) if lines[n].endswith("// cause")}
    causes = {cause["line"] for cause in function["causes"]}
    kinds = ",".join(sorted(function["kinds"]))
    is_right = {
        "equivalent": function["result"] == "equivalent",
        "relies": kinds == text and function["is_minimal"] and expected in (set(), causes),
        "proved": function["result"] in ("equivalent", "relies"),
        "unknown": (text or "") in (function["reason"] or ""),
    }
    if not is_right[result]:
        told = function["reason"] or f"{function['kinds']} on lines {sorted(causes)}"
        wrong.append(f"{source}:{function['line']}: {function['name']} is {function['result']}: {told}")
wrong += [f"{source}:{number}: no function has this mark" for number in marks]
sys.exit("\n".join(wrong) or None)
