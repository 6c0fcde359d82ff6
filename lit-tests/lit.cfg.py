"""Run through `./x test`, which passes the parameters."""

import glob
import os
import re
import shutil
import subprocess
import sys

import lit.formats

parameters = lit_config.params
stage, clang = parameters["stage"], parameters["clang"]
llvm_bin, version = subprocess.check_output([parameters["llvm_config"], "--bindir", "--version"], text=True).split()
major, plugin, here = version.split(".")[0], f"{stage}/lib/libstack.so", os.path.dirname(__file__)

config.name = "stack"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".py", ".sh"]
config.excludes = ["lit.cfg.py", "tools"]
config.test_exec_root = parameters["output"]

tools = [
    f"{stage}/bin",
    llvm_bin,
    f"{llvm_bin}/../libexec/llvm",
    os.path.dirname(clang),
    os.environ["PATH"],
    "/usr/sbin",
]
config.environment.update(
    {name: value for name, value in os.environ.items() if name.startswith(("CARGO_", "RUSTUP_")) or name == "HOME"},
    PATH=os.pathsep.join(tools),
    PYTHONPATH=f"{here}/tools",
    PYTHONDONTWRITEBYTECODE="1",
    CLANG=clang,
    LLVM=major,
    STAGE=stage,
    PLUGIN=plugin,
    PROJECT=os.path.dirname(here),
)
remarks = "-w -fno-caret-diagnostics '-Rpass=^stack$'"
config.substitutions += [
    ("%expect", f"{sys.executable} {here}/tools/expect.py"),
    ("%python", sys.executable),
    ("%check", f"{clang} -fpass-plugin={plugin} {remarks} -c -o /dev/null"),
    ("%clang", clang),
    ("%opt", f"opt -load-pass-plugin={plugin}"),
    ("%plugin", plugin),
    ("%random", parameters.get("random", "12")),
]

path = config.environment["PATH"]
wanted = [
    "git",
    "cmake",
    "ninja",
    "make",
    "meson",
    "ccache",
    "libtool",
    "parallel",
    "rsync",
    "sshd",
    "vim",
    "nvim",
    "pre-commit",
    "csmith",
    "z3",
    "chromium",
    "dpkg-deb",
    "avr-gcc",
    "arm-none-eabi-gcc",
]
config.available_features.update(tool for tool in [*wanted, "llvm-stress"] if shutil.which(tool, path=path))
resources = subprocess.check_output([clang, "-print-resource-dir"], text=True).strip()
if glob.glob(f"{resources}/lib/*/libclang_rt.asan*"):
    config.available_features.add("sanitizers")
for feature, flags, probe in [
    ("libcxx", ["-stdlib=libc++"], "#include <chrono>\n#include <vector>"),
    ("expected", ["-std=c++2b"], "#include <expected>\nstd::expected<int, int> e;"),
]:
    command = [clang, *flags, "-fsyntax-only", "-xc++", "-"]
    if subprocess.run(command, input=probe, text=True, capture_output=True).returncode == 0:
        config.available_features.add(feature)
# .ci/run installs a CMake that knows C++ modules, since Debian 12's is too old.
for cmake in [shutil.which("cmake", path=path), f"{stage}/../python/bin/cmake"]:
    if cmake and os.path.exists(cmake) and os.path.exists(f"{llvm_bin}/clang-scan-deps"):
        numbers = re.findall(r"\d+", subprocess.check_output([cmake, "--version"], text=True))
        if (int(numbers[0]), int(numbers[1])) >= (3, 28):
            config.available_features.add("cmake-with-modules")
            config.environment["CMAKE_WITH_MODULES"] = cmake
if os.environ.get("STACK_TEST_PACKAGES"):
    config.available_features.add("packages")
if len(glob.glob(f"{stage}/../llvm-*/lib/libstack.so")) > 1:
    config.available_features.add("other-versions")
