"""Builds one project with and without a recipe, and compares what the compiler was asked and what it made."""

import os
import re
import shutil
import time

from project import NULL, Project
from remarks import CLANG

# With comments kept, the preprocessor would not see this #include.
MAIN = '/* first */ #include "value.h"\n' + NULL + "int main(void) { return VALUE; }\n"
SOURCES = {
    "main.c": MAIN,
    "value.h": "#define VALUE 3\n",
    "plain.s": "# nothing\n",
    "macros.S": "/* first */ #define WORD 7\n.byte WORD\n",
}
OURS = re.compile(r"--(start|end)-no-unused-arguments|-f(pass-)?plugin=.*libstack\.so|(-Xclang=)?-Rpass=\^stack\$.*")
# Stands in for clang, and writes down each command that makes one of the project's files.
RECORDER = """#!/bin/sh
printf '%s\\n' "$(printf '%s\\t' "$@")" >> "$RECORD"
exec $LAUNCHER {clang} "$@"
"""


class Comparison:
    def __init__(self, name, files):
        self.project = Project(name, {**SOURCES, **files, "bin/clang": RECORDER.format(clang=CLANG)})
        self.compiler = self.project.root / "bin/clang"
        self.compiler.chmod(0o755)
        self.record = self.project.root / "record"
        self.project.environment["RECORD"] = str(self.record)

    def observe(self, configure, build, uses_recipe):
        """The commands without Stack's own flags, the files made, and the output. Each run builds in `out`."""
        shutil.rmtree(self.project.root / "out", ignore_errors=True)
        (self.project.root / "out").mkdir()
        configure(uses_recipe)
        self.record.write_text("")
        output = re.sub(r"\x1b\[[0-9;]*m", "", build(uses_recipe))
        commands = [line.split("\t") for line in self.record.read_text().splitlines()]
        commands = sorted([word for word in words if not OURS.fullmatch(word)] for words in commands if "-o" in words)
        made = (path for path in (self.project.root / "out").rglob("*") if path.is_file())
        return commands, {path: data for path in made if (data := path.read_bytes()).startswith(b"\x7fELF")}, output

    def compare(self, configure, build, findings):
        """Returns the commands."""
        for launcher, value in [("", 3), ("ccache", 3), ("ccache", 3), ("ccache", 4)]:
            self.project.write({"value.h": f"#define VALUE {value}\n"})
            # ccache trusts no file that is newer than the start of the compile.
            for path in self.project.root.glob("*.[chsS]"):
                os.utime(path, (time.time() - 60,) * 2)
            self.project.environment["LAUNCHER"] = ""
            commands, made, plain_output = self.observe(configure, build, False)
            self.project.environment["LAUNCHER"] = launcher
            checked_commands, checked_made, output = self.observe(configure, build, True)
            assert checked_commands == commands, [
                words for words in commands + checked_commands if (words in commands) != (words in checked_commands)
            ]
            assert made and checked_made == made, [path for path in made if made[path] != checked_made.get(path)]
            assert output.count("remark: unstable code") == findings, output
            assert output.count("warning") == plain_output.count("warning"), output
            self.project.run("out/main", status=value)
        return commands
