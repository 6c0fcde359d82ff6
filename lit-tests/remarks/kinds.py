"""Every example in docs/kinds.md gets its kind, and every fix is quiet. A unit test ties that page to the table."""
# RUN: %python %s %t

import os
import re
import sys
from pathlib import Path

from remarks import check

page = Path(os.environ["PROJECT"], "docs/kinds.md").read_text()
sections = re.findall(r"(?s)## (\S+)\n.*?```(\w+)\n(.*?)```.*?```\w+\n(.*?)```", page)
assert len(sections) == 27
for kind, language, example, fixed in sections:
    source = Path(f"{sys.argv[1]}.{language}")
    source.write_text(example)
    assert any(kind in finding.kinds for finding in check(source, "-O2")), f"{kind} is not found in its example"
    source.write_text(fixed)
    assert not (left := check(source, "-O2")), f"the fix for {kind} leaves {left}"
