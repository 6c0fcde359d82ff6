"""The cache, baselines and shards."""
# RUN: %python %s %t

import json
import subprocess
import time

from project import HEADER, LATENT, NULL, WRAP, Project

uses = '#include "peek.h"\nint use(int *p) { return peek(p); }\n'
files = {"peek.h": HEADER, "a.c": NULL, "b.c": uses + WRAP, "c.c": uses, "d.c": LATENT}
project = Project("project", files).compile_all()

first = project.report()
assert "reused 4 of 4" in project.scan() and project.report() == first
assert "reused" not in project.scan("--pedantic")
project.scan()
project.write({"peek.h": HEADER.replace("0; }", "0; } // NOLINT")})
assert "reused 2 of 4" in project.scan() and len(project.places()) == 3
project.write(files)
for entry in project.cache.rglob("*.json"):
    entry.write_text(entry.read_text()[:50])
assert project.report() == first

for index in (1, 2, 3):
    project.scan("--shard", f"{index}/3", "--format", "json", "-o", f"{index}.json")
assert project.report("merge", "3.json", "1.json", "2.json") == first
assert "shard 2/3 is missing" in project.scan("merge", "1.json", "3.json", status=2)
assert "is shard 1/3 again" in project.scan("merge", "1.json", "1.json", status=2)

project.scan("--write-baseline", "base.json", status=0)
baseline = (project.root / "base.json").read_text()
project.write({"a.c": "\n\n// moved\n" + NULL.replace("    ", "\t").replace("!p", "! p")})
assert "0 findings (4 more in the baseline)" in project.scan("--baseline", "base.json", status=0)
project.write(
    {"a.c": NULL.replace("get", "copy") + NULL.replace("return v", "return !p ? 1 : v").replace("return 0", "v++")}
)
assert project.places("--baseline", "base.json") == ["a.c:4", "a.c:13"]
project.write(files)

# A partial run keeps what the baseline says of other files, and nothing else is ever overwritten.
project.scan("a.c", "--write-baseline", "base.json", status=0)
assert (project.root / "base.json").read_text() == baseline
assert "not a valid baseline" in project.scan("--write-baseline", "a.c", status=2)
project.write({"future.json": '{"version": 2}'})
assert "format version 2; upgrade" in project.scan("--baseline", "future.json", status=2)

# Baselines of format 1 keep working: this one was written by the first release.
entry = {"file": "a.c", "function": "get", "kinds": ["null-deref"], "check": "!p", "fingerprint": "9f8f15f1be73fb89"}
project.write({"old.json": json.dumps({"version": 1, "accepted": [entry]})})
project.scan("a.c", "--baseline", "old.json", status=0)

for delay in range(1, 120, 8):
    project.write({"peek.h": HEADER + f"\n\n\n// {delay}\n"})
    command = ["stack-scan", "--write-baseline", "base.json"]
    environment = {**project.environment, "TMPDIR": str(project.cache)}
    with subprocess.Popen(command, cwd=project.root, env=environment, stdout=subprocess.DEVNULL) as scan:
        time.sleep(delay / 1000)
        scan.kill()
    assert (project.root / "base.json").read_text() == baseline
    assert all(json.loads(entry.read_text()) for entry in project.cache.rglob("*.json"))
project.write(files)
assert project.report() == first
