"""edits.py FILE SCRATCH [FLAGS]: runs stack-equiv --before on a file that holds two versions.

In C and C++, EDIT(old, new) stands for what differs. In LLVM's IR, a line may end in "; old" or "; new".
Each function has a mark in a comment on the line of its name, or on the line before:

  different: TEXT    its input and the two behaviours, joined by "; ", contain the text
  alike              it is not different
  equivalent         it has that result
  relies: TEXT       it has that result, and its kinds contain the text
  proved             it has either
  unproved           the prover does not prove it, even without the interpreter's veto
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

MARK = re.compile(r"(?://|;) (different|alike|equivalent|relies|proved|unproved)(?:: (.*))?$")
RESULTS = {"alike": "equivalent relies unknown", "proved": "equivalent relies", "unproved": "different unknown"}

source, scratch, flags = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), ["-O2", "-w", *sys.argv[3:]]
text, is_ir = source.read_text(), source.suffix == ".ll"
scratch.mkdir(exist_ok=True)
old, new = (scratch / f"{version}{source.suffix}" for version in ("old", "new"))
for path, other in [(old, new), (new, old)]:
    included = f'#define EDIT(old, new) {path.stem}\n#include "{source}"\n'
    path.write_text(re.sub(rf"(?m)^.*; {other.stem}$", "", text) if is_ir else included)


def proved(first, second):
    """The symbols, by the prover alone."""
    exports = [scratch / "first.json", scratch / "second.json"]
    for path, export in zip([first, second], exports, strict=True):
        command = [os.environ["CLANG"], f"-fpass-plugin={os.environ['PLUGIN']}", *flags, "-c", "-emit-llvm", path]
        command += ["-gline-tables-only", "-fno-discard-value-names", "-o", os.devnull]
        subprocess.run(command, env={**os.environ, "STACK_EXPORT": str(export), "STACK_OPTIONS": "export"}, check=True)
    command = [f"{os.environ['STAGE']}/../release/stack-mutants", "prove", *exports, *["--ir"] * is_ir]
    return set(subprocess.check_output(command, text=True).split())


command = ["stack-equiv", "--format=json", "--no-cache", "--before", old, new, "--", *flags]
functions = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["functions"]
marks = {number: mark for number, line in enumerate(text.splitlines(), 1) if (mark := MARK.search(line))}
proofs, wrong = proved(old, new), []
for function in functions:
    mark = marks.pop(function["line"], None) or marks.pop(function["line"] - 1)
    place = f"{source}:{function['line']}: {function['name']}"
    told = function["reason"] or " ".join(function["kinds"])
    if found := function["input"]:
        parts = ", ".join(f"{part['name']} = {part['value']}" for part in found["parts"])
        told = f"{parts}; {found['first']}; {found['second']}"
    results = RESULTS.get(mark[1], mark[1]).split()
    if mark[1] == "unproved" and function["symbol"] in proofs:
        wrong.append(f"{place} is proved")
    elif function["result"] not in results or (mark[2] or "") not in told or "internal error" in told:
        wrong.append(f"{place} is {function['result']}: {told}")
wrong += [f"{source}:{number}: no function has this mark" for number in marks]
if 4 * len(proved(old, old)) < 3 * len(functions):
    wrong.append("too few functions are proved even without the edits, so the test says little")
sys.exit("\n".join(wrong) or None)
