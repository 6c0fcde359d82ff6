"""Compares a file's findings with its marks, at -O0 and -O2, with and without -g, and on both solver paths.

// unstable: KIND     an unstable check on this line (A|B: either kind)
// undefined: KIND    an operation that is always undefined
// pedantic: KIND     a finding that only the pedantic option shows
// audit: KIND        one that the audit option shows too
// says: TEXT         after a mark: the finding's message holds this text
// cause              if a paragraph has these, each of its findings names one
// flags: ...         compiler flags for the file; more may follow its name

Any other finding is a false alarm.
"""

import re
import sys
from pathlib import Path

from remarks import check

# Clang emits the evidence for these only when it optimises.
OPTIMISED_ONLY = {"strict-aliasing", "invalid-value", "missing-return", "use-after-scope"}
WIDER = ["audit", "pedantic"]

source = sys.argv[1]
text = Path(source).read_text()
lines = dict(enumerate(text.split("\n"), 1))
flags = " ".join(re.findall(r"(?m)^// flags: (.*)", text)).split() + sys.argv[2:]
MARK = re.compile(r"// (unstable|undefined|audit|pedantic): ([a-z|-]+)(?: // says: (.*))?$")
marks = {n: (m[1], set(m[2].split("|")), m[3] or "") for n, line in lines.items() if (m := MARK.search(line))}


def paragraph_causes(number):
    blank = [n for n, line in lines.items() if not line]
    first, last = max((n for n in blank if n < number), default=0), min(n for n in blank if n > number)
    causes = {n for n, line in lines.items() if line.endswith("// cause") and n < last}
    return causes if any(n > first for n in causes) else set()


def problems(findings, level, labels):
    wanted = {n: mark for n, mark in marks.items() if mark[0] in labels}
    for n, (label, kinds, says) in wanted.items():
        here = [f for f in findings if f.line == n and kinds & set(f.kinds) and label in (*WIDER, f.prefix.split()[0])]
        if not here and not (level == "-O0" and kinds & OPTIMISED_ONLY):
            yield f"{source}:{n}: missed at {level}"
        if here and not any(says in f.text for f in here):
            yield f"{source}:{n}: at {level} it says {here[0].text}"
        causes = paragraph_causes(n) if label not in WIDER else None
        if causes and any(not causes & {cause.line for cause in f.causes} for f in here):
            yield f"{source}:{n}: no marked cause is named at {level}"
    if "pedantic" not in labels:
        yield from (f"{f.file}:{f.line}: false alarm at {level}: {f.text}" for f in findings if f.line not in wanted)


def outline(findings):
    return [(f.line, f.column, f.kinds) for f in findings]


optimised = check(source, "-O2", *flags)
found = [
    *problems(optimised, "-O2", ["unstable", "undefined"]),
    *problems(check(source, "-O0", *flags), "-O0", ["unstable", "undefined"]),
    *problems(check(source, "-O2", *flags, options="pedantic"), "-O2", ["unstable", "undefined", *WIDER]),
]
if any(mark[0] == "audit" for mark in marks.values()):
    found += problems(check(source, "-O2", *flags, options="audit"), "-O2", ["unstable", "undefined", "audit"])
if check(source, "-O2", "-g", *flags) != optimised:
    found.append("-g changes the remarks")
if outline(check(source, "-O2", *flags, options="solver=plain,budget=100000")) != outline(optimised):
    found.append("the plain solver path finds something else")
sys.exit("\n".join(found) or None)
