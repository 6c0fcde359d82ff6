"""Runs the manual's recipe for many machines, against an sshd of its own on loopback."""
# REQUIRES: sshd, parallel, rsync
# RUN: %python %s %t

import getpass
import os
import re
import shutil
import socket
import subprocess
import time

from project import INTEGRATIONS, LATENT, NULL, WRAP, Project

# The callee is in another shard.
CALLS = "int size(int *);\nint late(int *p) { int n = size(p); return p ? n : 0; }\n"
files = {"a.c": NULL, "b.c": WRAP, "c.c": LATENT, "d.c": CALLS, "e.c": "int size(int *p) { return *p; }\n"}
project = Project("project", files).compile_all()
root = project.root
for key in ("host", "client"):
    project.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
# The user's own start-up files may set PATH, so the forced command sets it last.
session = f"PATH='{os.environ['PATH']}' XDG_CACHE_HOME='{project.cache}' exec bash -c \"$SSH_ORIGINAL_COMMAND\""
project.write(
    {
        "sshd_config": f"ListenAddress 127.0.0.1:{port}\nHostKey {root}/host\nAuthorizedKeysFile {root}/client.pub\n"
        f"StrictModes no\nUsePAM no\nPasswordAuthentication no\nPidFile none\nForceCommand {session}\n",
        "ssh_config": f"HostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nIdentityFile {root}/client\n"
        f"UserKnownHostsFile {root}/known\nBatchMode yes\n",
        "known": f"[127.0.0.1]:{port} " + (root / "host.pub").read_text(),
        "hosts": "1/first\n1/second\n",
    }
)
project.environment.update(PARALLEL_SSH=f"ssh -F {root}/ssh_config", PARALLEL_HOME=str(root))
if os.geteuid() == 0:
    os.makedirs("/run/sshd", exist_ok=True)

recipe = re.search(r"(?s)```sh\n(parallel .*?)```", (INTEGRATIONS.parent / "docs/scan.md").read_text())[1]
with subprocess.Popen([shutil.which("sshd"), "-D", "-E", root / "log", "-f", root / "sshd_config"]) as server:
    try:
        for _ in range(100):
            if (root / "log").exists() and "listening" in (root / "log").read_text():
                break
            time.sleep(0.1)
        merged = project.run("bash", "-c", recipe, status=1)
    finally:
        server.terminate()
assert "Accepted publickey" in (root / "log").read_text()
assert merged.endswith(project.scan("--no-cache")) and "d.c:2" in merged and "other shards" not in merged, merged
