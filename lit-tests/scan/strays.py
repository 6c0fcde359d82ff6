"""A header or a member of a unity build is read through what includes it, and a new file borrows a command."""
# REQUIRES: cmake, make
# RUN: %python %s %t

from project import HEADER, NULL, WRAP, Project

LISTS = """cmake_minimum_required(VERSION 3.18)
project(demo C)
add_library(demo src/first.c src/second.c)
target_include_directories(demo PRIVATE include)
target_compile_definitions(demo PRIVATE WANTED)
"""
project = Project(
    "unity",
    {
        "CMakeLists.txt": LISTS,
        "include/peek.h": HEADER,
        "src/first.c": f'#include "peek.h"\nint first(int *p) {{ return peek(p); }}\n{WRAP}',
        "src/second.c": NULL,
        "src/new.c": f"#ifdef WANTED\n{WRAP}#endif\n",
        "include/unused.h": HEADER,
        "notes.txt": "",
    },
)
for unity in ["ON", "OFF"]:
    settings = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_UNITY_BUILD={unity}"]
    project.run("cmake", "-B", "build", *settings)
    assert ("unity_0" in (project.root / "build/compile_commands.json").read_text()) == (unity == "ON")
    assert project.places() == ["include/peek.h:2", "src/first.c:3", "src/second.c:4"]
    report = project.report("src/second.c")
    assert [(found["file"], found["line"]) for found in report["findings"]] == [("src/second.c", 4)]
    assert report["analysed"] == ["src/second.c"] and not report["notes"], report
    assert project.places("include/peek.h") == ["include/peek.h:2"]
    assert {"src/first.c:3", "src/second.c:4"} <= set(project.places("src"))

    for name in ["src/new.c", "include/unused.h"]:
        report = project.report(name)
        assert [(found["file"], found["line"]) for found in report["findings"]] == [(name, 2)], report
        assert [(note["file"], note["topic"]) for note in report["notes"]] == [(name, "Borrowed")]
    assert "the database lacks this file" in project.scan("src/new.c")
    assert "is not compiled by any entry" in project.scan("notes.txt", status=2)
