"""A client of the Language Server Protocol."""

import itertools
import json
import queue
import subprocess
import threading
from pathlib import Path

PATIENCE = 120


class Client:
    def __init__(self, command, root, environment=None):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=root, env=environment, stdin=pipe, stdout=pipe)
        self.root, self.messages, self.ids = Path(root), queue.Queue(), itertools.count()
        threading.Thread(target=self.read, daemon=True).start()
        self.request("initialize", {"capabilities": {}, "rootUri": self.root.as_uri()})
        self.send(method="initialized", params={})

    def read(self):
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            self.messages.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))
        self.messages.put(None)

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait(self, is_wanted):
        while message := self.messages.get(timeout=PATIENCE):
            if is_wanted(message):
                return message
        raise AssertionError("the server has ended")

    def request(self, method, params=None):
        number = next(self.ids)
        self.send(id=number, method=method, params=params)
        return self.wait(lambda message: message.get("id") == number)

    def document(self, name, **more):
        return {"textDocument": {"uri": (self.root / name).as_uri(), **more}}

    def open(self, name):
        text = (self.root / name).read_bytes().decode(errors="replace")
        self.send(method="textDocument/didOpen", params=self.document(name, text=text, version=1, languageId="c"))

    def change(self, name, text):
        self.send(method="textDocument/didChange", params={**self.document(name), "contentChanges": [{"text": text}]})

    def save(self, name, text=None):
        if text is not None:
            self.change(name, text)
            (self.root / name).write_text(text)
        self.send(method="textDocument/didSave", params=self.document(name))

    def diagnostics(self, name, is_wanted=lambda _: True):
        """The next ones for this file that are wanted."""

        def fits(message):
            params = message.get("params", {})
            return params.get("uri") == (self.root / name).as_uri() and is_wanted(params["diagnostics"])

        return self.wait(fits)["params"]["diagnostics"]

    def actions(self, name, line):
        at = {"line": line, "character": 0}
        params = {**self.document(name), "range": {"start": at, "end": at}, "context": {"diagnostics": []}}
        return self.request("textDocument/codeAction", params)["result"]

    def close(self):
        self.request("shutdown")
        self.send(method="exit")
        return self.process.wait(PATIENCE)
