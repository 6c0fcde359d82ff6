"""Vectors and aggregates become lanes that compute what LLVM's constant folder does."""
# RUN: %python %s

import random
import re
import subprocess

from exports import POISON, export

random.seed(1)


def lanes(ty):
    match = re.fullmatch(r"<(\d+) x i(\d+)>|i(\d+)", ty)
    return [int(match[3])] if match[3] else [int(match[2])] * int(match[1])


def literal(ty, numbers):
    return f"<{', '.join(f'i{lanes(ty)[0]} {it}' for it in numbers)}>" if "<" in ty else str(numbers[0])


V = "<4 x i8>"
shapes = ["i48", "<2 x i24>", "<3 x i16>", "<6 x i8>", "<1 x i48>"]
cases = [(b, [a], f"bitcast {a} %0 to {b}") for a in shapes for b in shapes if a != b]
cases += [
    ("i8", ["<8 x i1>"], "bitcast <8 x i1> %0 to i8"),
    (V, [V, V], f"mul {V} %0, %1"),
    ("<4 x i1>", [V, V], f"icmp slt {V} %0, %1"),
    ("<4 x i32>", [V], f"sext {V} %0 to <4 x i32>"),
    (V, ["i1", V, V], f"select i1 %0, {V} %1, {V} %2"),
    (V, ["<4 x i1>", V, V], f"select <4 x i1> %0, {V} %1, {V} %2"),
    ("<3 x i8>", [V, V], f"shufflevector {V} %0, {V} %1, <3 x i32> <i32 7, i32 0, i32 4>"),
    *(("i8", [V, index], f"extractelement {V} %0, {index} %1") for index in ["i1", "i2", "i3"]),
    *((V, [V, "i8", index], f"insertelement {V} %0, i8 %1, {index} %2") for index in ["i1", "i2", "i3"]),
]
reductions = ["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"]
cases += [("i8", [V], f"call i8 @llvm.vector.reduce.{name}.v4i8({V} %0)") for name in reductions]

for triple, layout in [("x86_64-linux-gnu", "e"), ("powerpc64-linux-gnu", "E")]:
    head = "".join(f"declare i8 @llvm.vector.reduce.{name}.v4i8({V})\n" for name in reductions)
    general, special, inputs = head, f'target datalayout = "{layout}"\n{head}', {}
    for index, (result, parameters, text) in enumerate(cases):
        general += f"define {result} @f{index}({', '.join(parameters)}) {{ %r = {text}\nret {result} %r }}\n"
        for trial in range(6):
            numbers = [[random.getrandbits(width) for width in lanes(ty)] for ty in parameters]
            fixed = text
            for position, ty in enumerate(parameters):
                fixed = fixed.replace(f"%{position}", literal(ty, numbers[position]))
            special += f"define {result} @f{index}.{trial}() {{ %r = {fixed}\nret {result} %r }}\n"
            inputs[f"f{index}.{trial}"] = [number for vector in numbers for number in vector]
    # The folder cannot regroup every pair of shapes, and for some it makes broken IR.
    foldable = re.sub(r"define .* = bitcast .*\n.*\n", "", special)
    folded = subprocess.check_output(["opt", "-S", "-passes=instsimplify"], input=foldable, text=True)
    flags = [f"--target={triple}"]
    general, special, folded = (export(text, flags=flags) for text in (general, special, folded))
    for name, numbers in inputs.items():
        index = int(name[1:].split(".")[0])
        result, parameters, text = cases[index]
        if text.startswith("bitcast"):
            order = 1 if layout == "e" else -1
            whole = sum(it << at * lanes(parameters[0])[0] for at, it in enumerate(numbers[::order]))
            expected = [whole >> at * width & 2**width - 1 for at, width in enumerate(lanes(result))][::order]
        else:
            assert len(folded[name].instructions) == 1, text
            expected = folded[name].evaluate()
        assert general[f"f{index}"].evaluate(*numbers) == special[name].evaluate() == expected, (triple, text, numbers)

module = export("""
@g = global [4 x i32] zeroinitializer
%T = type { i8, [2 x { i16, {}, <2 x i32> }], i64 }
define %T @insert(%T %t, i16 %x) {
  %r = insertvalue %T %t, i16 %x, 1, 1, 0
  ret %T %r
}
define <2 x i32> @extract(%T %t) {
  %r = extractvalue %T %t, 1, 1, 2
  ret <2 x i32> %r
}
define { i8, <2 x i16>, [2 x i8] } @constant() {
  ret { i8, <2 x i16>, [2 x i8] } { i8 1, <2 x i16> <i16 poison, i16 3>, [2 x i8] zeroinitializer }
}
define <2 x i16> @regroup(i8 %x) {
  %v = insertelement <4 x i8> <i8 1, i8 poison, i8 3, i8 4>, i8 %x, i32 3
  %r = bitcast <4 x i8> %v to <2 x i16>
  ret <2 x i16> %r
}
define <2 x ptr> @addresses(ptr %p, <2 x i32> %i) {
  %r = getelementptr { i32, i32 }, ptr %p, <2 x i32> %i, <2 x i32> <i32 1, i32 1>
  ret <2 x ptr> %r
}
define ptr @base(ptr %p) {
  %r = getelementptr i32, ptr %p
  ret ptr %r
}
define { i64, ptr, ptr } @expressions() {
  ret { i64, ptr, ptr } {
    i64 sub (i64 ptrtoint (ptr getelementptr (i32, ptr @g, i64 3) to i64), i64 ptrtoint (ptr @g to i64)),
    ptr getelementptr (i32, ptr null, i64 5), ptr inttoptr (i128 -1 to ptr) }
}
define void @memory(ptr %p, ptr %q) {
  %v = load { i1, <2 x i32>, x86_fp80 }, ptr %p, align 16
  store { i1, <2 x i32>, x86_fp80 } %v, ptr %q, align 2
  ret void
}
declare { <2 x i8>, <2 x i1> } @llvm.sadd.with.overflow.v2i8(<2 x i8>, <2 x i8>)
declare <2 x i8> @llvm.abs.v2i8(<2 x i8>, i1)
define { <2 x i8>, <2 x i1> } @intrinsics(<2 x i8> %v) {
  %a = call <2 x i8> @llvm.abs.v2i8(<2 x i8> %v, i1 false)
  %r = call { <2 x i8>, <2 x i1> } @llvm.sadd.with.overflow.v2i8(<2 x i8> %a, <2 x i8> %v)
  ret { <2 x i8>, <2 x i1> } %r
}
""", flags=["--target=x86_64-linux-gnu"])
assert module["insert"].evaluate(*range(8), 99) == [0, 1, 2, 3, 99, 5, 6, 7]
assert module["extract"].evaluate(*range(8)) == [5, 6]
assert module["constant"].evaluate() == [1, POISON, 3, 0, 0]
assert module["regroup"].evaluate(2) == [POISON, 0x203]
assert module["addresses"].evaluate(100, 2, -1) == [120, 96]
assert module["base"].evaluate(100) == [100]
assert module["expressions"].evaluate() == [12, 20, 2**64 - 1]
loads, stores = module["memory"].all("Load"), module["memory"].all("Store")
accesses = [(it.width, it.details["size"], it.details["alignment"]) for it in loads]
assert accesses == [(1, 1, 16), (32, 4, 8), (32, 4, 4), (80, 10, 16)]
assert [it.operands[0].operands[1].details["low"] for it in loads[1:]] == [8, 12, 16]
assert [(it.operands[1], it.details["alignment"]) for it in stores] == [(it, 2) for it in loads]
body = module["intrinsics"]
assert [len(call.operands) for call in body.calls("llvm.abs")] == [3, 3]
parts = [(it.operands[0], it.details["index"]) for it in body.all("Return")[0].operands]
assert parts == [(call, index) for index in (0, 1) for call in body.calls("llvm.sadd")]
