"""Times the language server, from a save to the findings for that file."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

SAVES = 5
# After publishing, the server may still work on summaries. A person takes longer than this to save again.
PAUSE = 0.3


def latencies(command: list[str], root: Path, parsing: dict[Path, tuple[list[str], str]]) -> list[tuple[float, float]]:
    """For each save of each file, the server's seconds and those of its parsing command, which has a directory."""
    server = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(method: str, params: object = None, **more: object) -> None:
        assert server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def receive() -> Any:
        assert server.stdout
        length = int(server.stdout.readline().split(b":")[1])
        return json.loads(server.stdout.read(length + 2))

    def settle() -> None:
        """Reads all that has been published."""
        time.sleep(PAUSE)
        send("bench/nothing", id=1)
        while "id" not in receive():
            pass

    send("initialize", {"capabilities": {}}, id=0)
    receive()
    send("initialized", {})
    pairs = []
    for path, (parser, directory) in parsing.items():
        document = {"textDocument": {"uri": path.as_uri(), "text": path.read_text(errors="replace")}}
        send("textDocument/didOpen", document)
        receive()
        for _ in range(SAVES):
            settle()
            start = time.perf_counter()
            subprocess.run(parser, cwd=directory, check=True)
            parsed = time.perf_counter()
            send("textDocument/didSave", document)
            receive()
            pairs.append((time.perf_counter() - parsed, parsed - start))
        send("textDocument/didClose", document)
        settle()
    send("shutdown", id=2)
    send("exit")
    server.communicate()
    return pairs
