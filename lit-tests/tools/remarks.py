"""Runs the plugin and parses its remarks."""

import os
import re
import subprocess
from dataclasses import dataclass, field

CLANG, PLUGIN = os.environ["CLANG"], os.environ["PLUGIN"]
LOAD = [f"-fpass-plugin={PLUGIN}"]
REMARKS = ["-w", "-fno-caret-diagnostics", "-Rpass=^stack$"]
LINE = re.compile(
    r"(?:remark: )?(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): (?:remark: )?"
    r"(?P<prefix>unstable code|undefined behavior|cause): (?P<text>.*?)( \[-Rpass=stack\])?$"
)


@dataclass
class Finding:
    file: str
    line: int
    column: int
    prefix: str
    text: str
    causes: list = field(default_factory=list)

    @property
    def kinds(self):
        return self.text.rsplit("[", 1)[1].rstrip("]").split(",")


def parse(output):
    findings = []
    for match in filter(None, map(LINE.match, output.splitlines())):
        remark = Finding(match["file"], int(match["line"]), int(match["column"]), match["prefix"], match["text"])
        (findings[-1].causes if remark.prefix == "cause" else findings).append(remark)
    return findings


def run(command, options="", **arguments):
    done = subprocess.run(
        command, capture_output=True, env={**os.environ, "STACK_OPTIONS": options}, timeout=300, **arguments
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stderr.decode(errors='replace')}"
    return done.stdout, done.stderr.decode(errors="replace")


def check(source, *flags, options="", **arguments):
    """The findings in a file. Also asserts that the plugin leaves its object alone, and skips nothing."""
    command = [CLANG, *REMARKS, "-Rpass-missed=^stack$", *flags, "-c", source, "-o", "-"]
    code, output = run(command + LOAD, options, **arguments)
    assert code == run(command, **arguments)[0], f"the plugin changed the object of {source}"
    assert "internal error" not in output and "could not be run" not in output, output
    return parse(output)
