"""Each function is optimised alone, symbols keep their names, and a real build never exports."""
# RUN: %python %s %t

import subprocess
import sys
from pathlib import Path

from exports import CLANG, COMMON, both, clang, export

SOURCE = """
unsigned long strlen(const char *);
int puts(int, int);
extern int open_ended[], sized[3];
static int unwritten, started;
static const int table[] = {1, 2, 3}, twin[] = {1, 2, 3};
static const char *const words[] = {"one", "two"};
struct S { int a; long b; };
static inline __attribute__((always_inline)) int helper(int x) { return x + 1; }
static int idle(void) { return 0; }
inline int elsewhere(void) { return 7; }
int target(void) { return 1; }
int alias(void) __attribute__((alias("target")));
int weak(void) __attribute__((weak, alias("target")));
static void *resolve(void) { return target; }
int indirect(void) __attribute__((ifunc("resolve")));
__attribute__((constructor)) static void start(void) { started = 1; }
int caller(int x) { idle(); return helper(x) + elsewhere() + alias() + weak() + indirect() + unwritten; }
int recursive(int n) { return n ? recursive(n - 1) : 0; }
long reader(int i, struct S *s) {
    return table[i] + twin[i] + strlen(words[i]) + s->b + open_ended[i] + sized[i] + puts(i, i);
}
const char *name(int i) {
    switch (i) { case 0: return "a"; case 1: return "b"; case 2: return "c"; case 3: return "d"; }
    return "e";
}
int jump(int n) { static void *labels[] = {&&a, &&b}; goto *labels[n]; a: return 1; b: return 2; }
"""
FLAGS = ["--target=x86_64-linux-gnu", "-fPIC"]
before, after = both(SOURCE, "c", FLAGS)
assert before.data == export(SOURCE, "c", [*FLAGS, "-gline-tables-only"]).data
assert before.data == export(SOURCE, "c", [*FLAGS, "-gline-tables-only"], "pedantic,export").data
assert {"helper", "idle", "start"} <= set(before.bodies) and "elsewhere" not in before.bodies
for module in before, after:
    assert module["caller"].callees() == ["idle", "helper", "elsewhere", "target", "weak", "indirect"]
    assert all(call.details["writes_memory"] for call in module["caller"].calls())
    assert module["caller"].all("Load") and module["start"].all("Store")
    assert module["recursive"].callees() == ["recursive"]
    assert not module["name"].calls()
    symbols, declarations = module.symbols, module.declarations
    assert symbols["weak"]["is_opaque"]
    assert symbols["table"]["initialiser"]["bytes"] == symbols["twin"]["initialiser"]["bytes"] != []
    assert symbols["table"]["is_never_written"] and not symbols["unwritten"]["is_never_written"]
    strings = [module.globals[hole["address"][0]] for hole in symbols["words"]["initialiser"]["holes"]]
    assert [bytes(it["initialiser"]["bytes"]) for it in strings] == [b"one\0", b"two\0"]
    assert all(declarations[it["name"]]["is_anonymous"] for it in strings) and not declarations["table"]["is_anonymous"]
    assert declarations["strlen"]["is_library"] and not declarations["puts"]["is_library"]
    assert [declarations[name]["size"] for name in ("open_ended", "sized")] == [None, 12]
    assert "Simple C/C++ TBAA/omnipotent char/long/S+8" in module.data["type_names"]

# Inline functions, constructors and their tables are in comdats.
before, after = both("""
struct Base { Base(); virtual int get() { return 1; } virtual ~Base() {} };
Base::Base() {}
template <class T> T twice(T x) { static T calls; return calls++ + x; }
inline Base shared;
int user() { return twice(shared.get()); }
""", "c++", FLAGS)
assert before["_Z4userv"].callees() == after["_Z4userv"].callees() == ["_ZN4Base3getEv", "_Z5twiceIiET_S0_"]

path = Path(sys.argv[1])
path.unlink(missing_ok=True)
compile_it = ["-O2", *FLAGS, "-S", "-xc", "-", "-o", "-"]
plain = subprocess.check_output([CLANG, *COMMON, *compile_it], input=SOURCE, text=True)
assert "@caller" in plain and clang(*compile_it, source=SOURCE).stdout == plain
assert clang(*compile_it, source=SOURCE, STACK_EXPORT=str(path)).stdout == plain and not path.exists()
scanned = clang(*compile_it, source=SOURCE, STACK_EXPORT=str(path), STACK_OPTIONS="discard-module")
assert scanned.returncode == 0 and not path.exists()
assert "unknown option 'export'" in clang(*compile_it, source=SOURCE, STACK_OPTIONS="export").stderr
failed = clang(*compile_it, source=SOURCE, STACK_OPTIONS="export", STACK_EXPORT=f"{path}/missing")
assert failed.returncode == 1 and "STACK_EXPORT: " in failed.stderr
