"""The recipes in integrations/, and stack-scan on Meson's own databases."""
# REQUIRES: make, meson, ninja
# RUN: %python %s %t

from project import INTEGRATIONS, NULL, Project
from remarks import CLANG, PLUGIN

project = Project(
    "project",
    {
        "main.c": NULL + "int main(void) { return 0; }\n",
        "Makefile": f"CFLAGS = -O2 -Werror\nmain: main.o\ninclude {INTEGRATIONS}/stack.mk\n",
        "meson.build": "project('demo', 'c')\nexecutable('demo', 'main.c', c_pch: 'pch/shared.h')\n",
        "pch/shared.h": "#include <stdio.h>\n",
        "stack.ini": (INTEGRATIONS / "stack.ini").read_text().replace("/usr/lib/libstack.so", PLUGIN),
    },
)
assert "main.c:4:9: remark: unstable code" in project.run("make", f"CC={CLANG}", f"STACK_PLUGIN={PLUGIN}")

project.run("env", f"CC={CLANG}", "meson", "setup", "clang", "--native-file", "stack.ini")
assert "main.c:4:9: remark: unstable code" in project.run("ninja", "-C", "clang").replace("\x1b", "").replace(
    "[0m[0;1;34m", ""
).replace("[0m[1m", "")
project.run("env", "CC=gcc", "meson", "setup", "gcc")
project.run("ninja", "-C", "gcc")
assert project.places("-p", "gcc") == project.places("-p", "clang") == ["main.c:4"]
