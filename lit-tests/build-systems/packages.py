"""From a git URL, a tarball or a .deb, Stack works with the checkout gone. This builds everything again."""
# REQUIRES: packages, git, cmake, make, dpkg-deb
# RUN: %python %s %t

import os
import shutil
from pathlib import Path

from project import NULL, Project
from remarks import CLANG

source, target = Path(os.environ["PROJECT"]), Path(os.environ["STAGE"]).with_name("from-git")
project = Project(
    "project",
    {
        "main.c": NULL,
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.18)
project(demo C)
include(FetchContent)
FetchContent_Declare(Stack GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(Stack)
add_library(demo main.c)
stack_check(demo REQUIRED)
""",
    },
).compile_all()
origin = project.root / "origin"
shutil.copytree(source, origin, ignore=shutil.ignore_patterns(".git", "target"))
git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Add everything"]):
    project.run(*git, *command)

project.run(
    "cmake",
    "-B",
    "fetched",
    f"-DCMAKE_C_COMPILER={CLANG}",
    f"-DURL={origin.as_uri()}",
    f"-DSTACK_CARGO_TARGET_DIR={target}",
)
assert "unstable code" in project.run("cmake", "--build", "fetched")

x = ["env", f"CARGO_TARGET_DIR={target}", "fetched/_deps/stack-src/x"]
project.run(*x, "install", "--llvm", os.environ["LLVM"], "--prefix", "installed")
tarball, deb = project.run(*x, "dist", "--llvm", os.environ["LLVM"]).splitlines()[-2:]
project.run("tar", "xf", tarball, "--one-top-level=unpacked", "--strip-components=1")
project.run("dpkg-deb", "--extract", deb, "deb")
assert f"clang-{os.environ['LLVM']}" in project.run("dpkg-deb", "--field", deb, "Depends")
for folder in ("origin", "fetched"):
    shutil.rmtree(project.root / folder)

for prefix in ("installed", "unpacked", "deb/usr"):
    assert "main.c:4:9: warning" in project.run(f"{prefix}/bin/stack-scan", "--no-cache", status=1)
    assert list((project.root / prefix).glob("share/man/man1/stack-scan.1*"))
    assert "--baseline" in (project.root / prefix / "share/bash-completion/completions/stack-scan").read_text()
    notices = (project.root / prefix / "share/doc/stack/THIRD-PARTY-NOTICES").read_text()
    assert all(name in notices for name in ("Aina Niemetz", "Armin Biere", "=== clap ", "Apache License"))
    assert "main.c:1:1: remark: 'get'" in project.run(f"{prefix}/bin/stack-equiv", "--no-cache")
    assert list((project.root / prefix).glob("share/man/man1/stack-equiv.1*"))
    assert "--before" in (project.root / prefix / "share/bash-completion/completions/stack-equiv").read_text()
