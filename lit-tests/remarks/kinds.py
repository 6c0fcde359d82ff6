"""Every example in docs/kinds.md gets its kind, and every fix is quiet. A unit test ties that page to the table."""
# RUN: %python %s %t

import os
import re
import sys
from pathlib import Path

from remarks import check


def flags(text):
    return " ".join(re.findall(r"^// (-.*)", text)).split()


page = Path(os.environ["PROJECT"], "docs/kinds.md").read_text()
sections = re.findall(r"(?s)## (\S+)\n.*?```(\w+)\n(.*?)```.*?```\w+\n(.*?)```", page)
assert len(sections) == 30
for kind, language, example, fixed in sections:
    source = Path(f"{sys.argv[1]}.{language}")
    source.write_text(example)
    found = check(source, "-O2", *flags(example))
    assert any(kind in finding.kinds for finding in found), f"{kind} is not found in its example"
    source.write_text(fixed)
    assert not (left := check(source, "-O2", *flags(fixed))), f"the fix for {kind} leaves {left}"
