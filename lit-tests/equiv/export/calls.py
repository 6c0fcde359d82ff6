"""Exceptions, assembly, and volatile and atomic operations become calls; what has no exact copy says why."""
# RUN: %python %s

from exports import THREW, both, export

X86 = ["--target=x86_64-linux-gnu"]


def flags(call):
    return call.details["reads_memory"], call.details["writes_memory"], call.details["returns"]


for module in both(r"""
struct Big { long a, b, c; };
struct Pair { long a; double b; };
void take(struct Big), use(int *);
struct Pair make(void);
_Thread_local int own;
long copied(struct Big big) { take(big); return big.c; }
double pair(void) { return make().b; }
int device(volatile int *p) { *p = 1; return *p; }
int atomics(int *p, int old) {
    __atomic_store_n(p, 1, __ATOMIC_RELEASE);
    __atomic_store_n(p, 2, __ATOMIC_SEQ_CST);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return __atomic_fetch_add(p, 1, __ATOMIC_RELAXED) + __sync_bool_compare_and_swap(p, old, 3);
}
int assembly(int x) { __asm__("bswap %0" : "+r"(x)); __asm__ volatile("" ::: "memory"); return x; }
int local(void) { return own; }
int scoped(int n) { int kept = n, promoted = n; use(&kept); return promoted; }
long double wide(long double x) { return x * 2.5L; }
int sum(int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }
""", "c", X86):
    assert [it.width for it in module["copied"].arguments] == [8] * 24
    assert len(module["copied"].calls("take")[0].operands) == 25
    assert [it.details for it in module["pair"].all("Part")] == [{"index": 0, "offset": 0}, {"index": 1, "offset": 8}]
    assert module["device"].callees() == ["volatile store (ptr, i32) -> ()", "volatile load (ptr, i32) -> (i32)"]
    assert {flags(call) for call in module["device"].calls()} == {(False, False, "Maybe")}
    assert len(module["device"].all("Store")) == len(module["device"].all("Load")) == 1
    assert len(set(module["atomics"].callees())) == 5, module["atomics"].callees()
    assert {flags(call) for call in module["atomics"].calls()} == {(True, True, "Maybe")}
    pure, barrier = module["assembly"].calls("asm")
    assert flags(pure) == (False, False, "Always") and flags(barrier) == (True, True, "Maybe")
    load, _ = module["local"].instructions
    assert load.op == "Load" and load.operands[0].op == "Global"
    assert [call.operands[-1].op for call in module["scoped"].calls("llvm.lifetime")] == ["Slot", "Slot"]
    assert {("Argument", "n"), ("Slot", "kept")} <= module["scoped"].names
    assert module["wide"].all("Float")[0].operands[1].details == {"low": 0xA << 60, "high": 0x4000}
    assert not module["sum"].calls()
    assert module["sum"].definition["name"] == "sum" and module["sum"].definition["position"]["line"] == 20

before, after = both("""
struct Guard { ~Guard(); };
int &risky(int);
extern "C" int caught(int n) { Guard guard; try { return risky(n); } catch (int thrown) { return thrown; } }
""", "c++", X86)
assert {("Get", "n"), ("Get", "thrown")} <= before["caught"].names
for body in before["caught"], after["caught"]:
    threw = [it.operands[0] for it in body.all("Branch") if it.operands[0].op == "Part"]
    assert [(it.details["index"], it.operands) for it in threw] == [(THREW, body.calls("_Z5risky"))]
    [pad], [resume] = body.calls("landingpad"), body.calls("resume")
    assert "cleanup catch @_ZTIi" in body.callee(pad) and flags(pad) == (False, False, "Maybe")
    assert flags(resume) == (True, True, "Never") and len(resume.operands) == 3

module = export("""
void use(void *);
struct Huge { char bytes[300]; };
int jump(int n) { void *labels[] = {&&a, &&b}; goto *labels[n]; a: return 1; b: return 2; }
int assembly(void) { __asm__ goto("" :::: out); return 0; out: return 1; }
void array(int n) { char bytes[n]; use(bytes); }
int space(int __attribute__((address_space(256))) *p) { return *p; }
int huge(struct Huge huge) { return huge.bytes[0]; }
""", "c", X86)
assert {name: body.unmodelled for name, body in module.bodies.items()} == {
    "jump": "it has a computed goto",
    "assembly": "it has an asm goto",
    "array": "it has a variable-length array, or calls alloca",
    "space": "it has a pointer into another address space",
    "huge": "it passes more than 256 bytes by value",
}
module = export("""
declare void @other()
define void @wide(i256 %x) { ret void }
define void @scalable(<vscale x 2 x i32> %x) { ret void }
define void @long([100000000 x i8] %x) { ret void }
define void @bundle() { call void @other() [ "deopt"() ]
  ret void }
define void @dead() { ret void
unreached:
  %x = add i256 %x, 1
  br label %unreached }
""")
assert [body.unmodelled for body in module.bodies.values()] == [
    "it has an integer wider than 128 bits",
    "it has a scalable vector",
    "it has a value with more than 256 parts",
    "it has a call with an operand bundle",
    None,
]
