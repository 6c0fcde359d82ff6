"""C++20 modules from CMake are analysed before and after a build, and an edit to one reaches its importers."""
# REQUIRES: cmake-with-modules, ninja
# RUN: %python %s %t

import os

from project import Project
from remarks import CLANG

CMAKE = os.environ["CMAKE_WITH_MODULES"]
LISTS = """cmake_minimum_required(VERSION 3.28)
project(demo CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_library(numbers body.cpp)
target_sources(numbers PUBLIC FILE_SET CXX_MODULES FILES numbers.cppm part.cppm)
add_executable(main main.cpp)
target_link_libraries(main numbers)
"""
PART = "export module numbers:part;\nexport using Count = int;\nexport bool grows(Count n) { return n + 1 > n; }\n"
project = Project(
    "modules",
    {
        "CMakeLists.txt": LISTS,
        "part.cppm": PART,
        "numbers.cppm": "module;\n#include <cstddef>\nexport module numbers;\nexport import :part;\n"
        "export int get(int *p);\nexport bool wraps(int x) { return x + 100 < x; }\n",
        "body.cpp": "module numbers;\nint get(int *p) { int v = *p; return p ? v : 0; }\n",
        "main.cpp": "import numbers;\nbool full(Count n) { return n + 8 < n; }\nint main() {}\n",
    },
)
settings = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_CXX_COMPILER={CLANG}"]
project.run(CMAKE, "-GNinja", "-B", "build", *settings, "-DCMAKE_CXX_STANDARD_LIBRARIES=-lstdc++")
assert ".modmap" in (project.root / "build/compile_commands.json").read_text()
ALL = ["body.cpp:2", "main.cpp:2", "numbers.cppm:6", "part.cppm:3"]
assert project.places() == ALL

project.run(CMAKE, "--build", "build")
before = project.snapshot()
assert project.places("--no-cache") == project.places() == ALL
assert project.places("main.cpp", "--exclude", "*.cppm") == ["main.cpp:2"]
assert "part.cppm:3 grows" in project.functions("-p", "build")
assert project.snapshot() == before

project.write({"part.cppm": PART.replace("Count = int", "Count = unsigned")})
assert project.places() == ["body.cpp:2", "numbers.cppm:6"]
project.write({"part.cppm": PART.replace("part;", "part;\nimport numbers;")})
assert "imports itself" in project.scan(status=3)
