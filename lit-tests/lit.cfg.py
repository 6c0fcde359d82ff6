"""Run through `./x test`, which passes the parameters."""

import glob
import os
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
    "csmith",
    "z3",
    "chromium",
    "dpkg-deb",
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
if os.environ.get("STACK_TEST_PACKAGES"):
    config.available_features.add("packages")
if len(glob.glob(f"{stage}/../llvm-*/lib/libstack.so")) > 1:
    config.available_features.add("other-versions")
