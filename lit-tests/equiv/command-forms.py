"""Which functions each form of the command lists, and the flags that it compiles them with."""
# RUN: %python %s %t

import os
from pathlib import Path

from project import Project
from remarks import CLANG

PROBES = """#ifdef __OPTIMIZE__
int optimised(void) { return 1; }
#endif
#ifdef __OPTIMIZE_SIZE__
int small(void) { return 1; }
#endif
#if __has_feature(address_sanitizer)
int instrumented(void) { return 1; }
#endif
#ifdef EXTRA
int extra(void) { return 1; }
#endif
"""
USES = """#include <byteswap.h>
#include <vendor.h>
#include "own.h"
static int helper(int x) { return own(x) + vendor(x) + bswap_16(x); }
int NAME(int n) { while (n > 9) n = helper(n); return n; }
"""
files = {
    "probes.c": PROBES,
    "own.h": "static inline int own(int x) { return x; }\n",
    "sdk/vendor.h": "static inline int vendor(int x) { return x; }\n",
    "a.c": USES.replace("NAME", "a"),
    "b.c": USES.replace("NAME", "b"),
    "start.S": "",
}
project = Project("project", files)


def names(*arguments):
    return [function.split(maxsplit=1)[1] for function in project.functions(*arguments)]


assert names("probes.c") == ["optimised"]
assert names("probes.c", "--", "-Os", "-DEXTRA") == ["optimised", "small", "extra"]
assert "found no function" in project.equiv("probes.c", "--", "-O0")
assert names("--before", "probes.c", "./probes.c", "--", "-O2", "-O0") == ["optimised"]
assert "need LTO: -fsanitize=address" in project.equiv("probes.c", "--", "-fsanitize=address")
plain = project.comparison("a.c", "--", "-isystem", "sdk")["functions"]
for flags in ("-flto=thin -fwhole-program-vtables", "-fsanitize=address,undefined", "--coverage -fprofile-generate"):
    assert project.comparison("a.c", "--", "-isystem", "sdk", *flags.split())["functions"] == plain, flags
assert project.comparison("a.c", "--", "-isystem", "sdk", "-g0", "-fdiscard-value-names")["functions"] == plain
assert [function["has_loop"] for function in plain] == [False, True, False]

# A project: system headers are left out, the project's own appear once, and static namesakes are two functions.
commands = [(f"../{name}", f"gcc -O2 -isystem ../sdk -c ../{name}") for name in ("b.c", "a.c", "start.S")]
project.database([*commands, ("../probes.c", "gcc -fconserve-stack -c ../probes.c")])
before = project.snapshot()
assert project.functions("-p", "build") == ["a.c:4 helper", "a.c:5 a", "b.c:4 helper", "b.c:5 b", "own.h:1 own"]
assert project.snapshot() == before
said = project.equiv()
assert "the flags of 1 command do not optimise" in said and "does not take: -fconserve-stack" in said, said
assert "3 files analysed, 0 failed (1 not C or C++)" in said, said
assert "do not optimise" not in project.equiv("-p", "build", "--", "-O2")
assert names("-p", "build", "probes.c", "--", "-O1", "-DEXTRA") == ["optimised", "extra"]
assert names("--exclude", "own.h", "--exclude", "b.c") == ["helper", "a"]
assert names("--function", "own", "--function", "b") == ["b", "own"]
assert project.functions("--root", "..", "--function", "a") == ["project/a.c:5 a"]
assert project.comparison("--no-cache", "-j1") == project.comparison("--no-cache", "-j5")

# C++ has a function for each instance and overload, and none for what the compiler or the library makes.
CPP = """#include <string>
template <class T> T twice(T x) { return x + x; }
int f(int x) { return twice(x); }
long f(long x) { return twice(x); }
std::string global = "x";
struct A { virtual int get(); int a; }; struct B { virtual int put(); int b; };
struct C : A, B { int put() override; };
int C::put() { return a; }
"""
project.write({"c.cpp": CPP})
assert names("c.cpp") == ["twice<int>", "twice<long>", "f", "f", "put"], names("c.cpp")
assert names("c.cpp", "--function", "twice", "--function", "_Z1fl") == ["twice<int>", "twice<long>", "f"]

# An edit: functions are placed in the newer file, unless only the older has them.
SAME = "int same(int x) { return x; }\n"
project.write({"old.c": "void gone(void) {}\n" + SAME, "new.c": "\n\n" + SAME + "void added(void) {}\n"})
assert project.functions("--before", "old.c", "new.c") == ["new.c:3 same", "new.c:4 added", "old.c:1 gone"]
same, added, gone = project.comparison("--before", "old.c", "new.c")["functions"]
assert "version has it" not in (same["reason"] or "")
assert (added["result"], added["reason"]) == ("unknown", "only the second version has it")
assert (gone["result"], gone["reason"]) == ("unknown", "only the first version has it")

# IR keeps its own target, and its functions are on the lines of their definitions.
IR = '; a comment\ndefine i32 @same(i32 %x) {\n  ret i32 %x\n}\ndefine void @"a b"() {\n  ret void\n}\n'
project.write({"new.ll": IR, "small.ll": 'target triple = "i686-unknown-linux-gnu"\n' + IR})
assert project.functions("--before", "old.c", "new.ll") == ["new.ll:2 same", "new.ll:5 a b", "old.c:1 gone"]
assert names("small.ll") == ["same", "a b"]
assert "different targets" in project.equiv("--before", "small.ll", "new.ll", status=3)
project.run(CLANG, "--target=i686-unknown-linux-gnu", "-c", "-emit-llvm", "old.c", "-o", "small.bc")
assert "name its own with --target" in project.equiv("--before", "small.bc", "new.c", status=3)
assert "same" in names("--before", "small.bc", "new.c", "--", "--target=i686-unknown-linux-gnu")

logged = project.run("env", "STACK_LOG=stack_equiv=info", "stack-equiv", "--no-cache", "old.c")
assert 'compare{function="gone"}' in logged and "time.busy" in logged, logged

share = Path(os.environ["STAGE"], "share")
for name in (
    "man/man1/stack-equiv.1",
    "bash-completion/completions/stack-equiv",
    "zsh/site-functions/_stack-equiv",
    "fish/vendor_completions.d/stack-equiv.fish",
):
    assert "budget" in (share / name).read_text(), name
