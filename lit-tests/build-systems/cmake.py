"""find_package(Stack) with ccache, with other compilers, and stack-scan on CMake's own databases."""
# REQUIRES: cmake, ninja, make, ccache
# RUN: %python %s %t

import os

from project import NULL, WRAP, Project
from recipes import Comparison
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


for wanted, status in [("0.1", 0), ("0.0.1", 0), ("99", 1), ("0.0.1...<0.1", 1)]:
    project.write({"CMakeLists.txt": LISTS.replace("Stack REQUIRED", f"Stack {wanted} REQUIRED")})
    assert ("compatible with requested version" in configure("versions", CLANG, status=status)) == bool(status)
project.write({"CMakeLists.txt": LISTS})

# With the settings that the manual gives, ccache replays no finding that a comment has suppressed since.
project.environment["CCACHE_DEPEND"] = "1"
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

# Another compiler matters only to a target with sources in its language, whenever they are added.
mixed = LISTS.replace("C ASM", "C CXX ASM")
project.write({"CMakeLists.txt": mixed, "more.cpp": ""})
assert "Stack does not" not in configure("mixed", CLANG, "-DCMAKE_CXX_COMPILER=g++", "-DMORE=REQUIRED")
assert build("mixed").count("unstable code") == 2
project.write({"CMakeLists.txt": mixed + "target_sources(demo PRIVATE $<1:more.cpp>)\n"})
assert "and the CXX compiler is GNU" in configure("mixed", CLANG, status=1)

# The recipe changes no command but by its own flags, and no file.
COMPARED = """cmake_minimum_required(VERSION 3.18)
project(demo C ASM)
find_package(Stack REQUIRED)
add_executable(main main.c plain.s macros.S)
target_link_options(main PRIVATE -Wl,-z,noexecstack)
if(CHECK)
  stack_check(main REQUIRED)
endif()
"""
comparison = Comparison("compared", {"CMakeLists.txt": COMPARED})
project = comparison.project
project.environment["CFLAGS"] = "-O2 -DFROM_CFLAGS"
comparison.compare(
    lambda uses_recipe: configure("out", comparison.compiler, "-GNinja", f"-DCHECK={uses_recipe}"),
    lambda _: build("out"),
    findings=1,
)
