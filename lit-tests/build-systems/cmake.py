"""find_package(Stack) with ccache, with another compiler, and stack-scan on CMake's own databases."""
# REQUIRES: cmake, ninja, make, ccache
# RUN: %python %s %t

import os

from project import NULL, WRAP, Project
from remarks import CLANG

LISTS = """cmake_minimum_required(VERSION 3.18)
project(demo C ASM)
find_package(Stack REQUIRED)
add_executable(demo main.c empty.S)
target_compile_options(demo PRIVATE -O2 -Werror)
if(PRECOMPILE)
  target_precompile_headers(demo PRIVATE shared.h)
endif()
stack_check(demo ${MORE})
"""
MAIN = NULL + WRAP + "int main(void) { return 0; }\n"
project = Project(
    "project", {"CMakeLists.txt": LISTS, "main.c": MAIN, "empty.S": "", "shared.h": "#include <stdio.h>\n"}
)


def configure(folder, compiler, *more, status=0):
    common = [
        f"-DCMAKE_C_COMPILER={compiler}",
        f"-DCMAKE_PREFIX_PATH={os.environ['STAGE']}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    ]
    return " ".join(project.run("cmake", "-B", folder, *common, *more, status=status).split())


def build(folder, status=0):
    return project.run("cmake", "--build", folder, "--clean-first", status=status)


configure("cached", CLANG, "-GNinja", "-DCMAKE_C_COMPILER_LAUNCHER=ccache")
assert build("cached").count("unstable code") == 2
assert build("cached").count("unstable code") == 2
assert "direct_cache_hit\t1" in project.run("ccache", "--print-stats")
project.write({"main.c": MAIN.replace("(!p)", "(!p) // NOLINT")})
assert build("cached").count("unstable code") == 1
project.write({"main.c": MAIN})

configure("strict", CLANG, "-DPRECOMPILE=ON", "-DMORE=OPTIONS;warn;disable=null-deref")
assert "error: unstable code: 'x + 100 < x'" in build("strict", status=2)
assert project.places("-p", "strict") == ["main.c:8"]

complaint = f"Stack does not check demo: it needs clang {os.environ['LLVM']}, and the C compiler is GNU"
assert complaint in configure("gcc", "gcc", "-DPRECOMPILE=ON")
assert "unstable" not in build("gcc")
assert project.places("-p", "gcc") == ["main.c:4", "main.c:8"]
assert complaint in configure("gcc", "gcc", "-DMORE=REQUIRED", status=1)
