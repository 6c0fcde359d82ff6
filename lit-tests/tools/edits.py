"""edits.py FILE SCRATCH [FLAGS]: runs stack-equiv --before on a file in which EDIT(old, new) stands for each version.

Each function has a mark on the line of its name, or on the line before:

  // different: TEXT    its input and the two behaviours, joined by "; ", contain the text
  // alike              it is not different
  // unproved           it is different or unknown
"""

import json
import re
import subprocess
import sys
from pathlib import Path

MARK = re.compile(r"// (different|alike|unproved)(?:: (.*))?$")
RESULTS = {"different": "different", "alike": "equivalent relies unknown", "unproved": "different unknown"}

source, scratch, flags = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
scratch.mkdir(exist_ok=True)
old, new = (scratch / f"{version}{source.suffix}" for version in ("old", "new"))
for path in (old, new):
    path.write_text(f'#define EDIT(old, new) {path.stem}\n#include "{source}"\n')
command = ["stack-equiv", "--format=json", "--no-cache", "--before", old, new, "--", "-O2", *flags]
functions = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["functions"]

marks = {number: mark for number, line in enumerate(source.read_text().splitlines(), 1) if (mark := MARK.search(line))}
wrong = []
for function in functions:
    mark = marks.pop(function["line"], None) or marks.pop(function["line"] - 1)
    told = function.get("reason") or ""
    if found := function.get("input"):
        parts = ", ".join(f"{part['name']} = {part['value']}" for part in found["parts"])
        told = f"{parts}; {found['first']}; {found['second']}"
    if function["result"] not in RESULTS[mark[1]].split() or (mark[2] or "") not in told or "internal error" in told:
        wrong.append(f"{source}:{function['line']}: {function['name']} is {function['result']}: {told}")
wrong += [f"{source}:{number}: no function has this mark" for number in marks]
sys.exit("\n".join(wrong) or None)
