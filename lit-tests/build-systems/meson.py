"""stack.ini changes no command but by its own flags, and no file. And stack-scan on Meson's own databases."""
# REQUIRES: meson, ninja, ccache
# RUN: %python %s %t

import re

from project import INTEGRATIONS
from recipes import Comparison
from remarks import PLUGIN

BUILD = """project('demo', 'c')
probed = meson.get_compiler('c').get_supported_arguments('-fno-strict-aliasing', '-fno-such-flag')
linked = meson.get_compiler('c').get_supported_link_arguments('-Wl,-z,noexecstack')
executable('main', 'main.c', 'plain.s', 'macros.S', c_args: probed, link_args: linked)
"""
comparison = Comparison("project", {"meson.build": BUILD, "pch/shared.h": "#include <stdio.h>\n"})
project = comparison.project
recipe = (INTEGRATIONS / "stack.ini").read_text().replace("/usr/lib/libstack.so", PLUGIN)
project.write({"stack.ini": re.sub(r"clang-\d+", str(comparison.compiler), recipe)})
project.environment.update(CC=str(comparison.compiler), CFLAGS="-DFROM_CFLAGS", CPPFLAGS="-DFROM_CPPFLAGS")

commands = comparison.compare(
    lambda uses_recipe: project.run("meson", "setup", "out", *["--native-file", "stack.ini"] * uses_recipe),
    lambda _: project.run("ninja", "-C", "out"),
    findings=1,
)
assert any({"-DFROM_CFLAGS", "-DFROM_CPPFLAGS", "-fno-strict-aliasing"} <= set(command) for command in commands)

project.write({"meson.build": "project('demo', 'c')\nexecutable('demo', 'main.c', c_pch: 'pch/shared.h')\n"})
project.run("env", "CC=gcc", "meson", "setup", "gcc")
project.run("ninja", "-C", "gcc")
assert project.places("-p", "gcc") == project.places("-p", "out") == ["main.c:5"]
