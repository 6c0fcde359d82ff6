"""What flags, attributes and metadata promise is spelled out, except in an optimised module."""
# RUN: %python %s

from exports import LLVM, POISON, export

# The first version that has it, the result, the parameters, an instruction, and what some inputs give.
for since, result, parameters, text, outcomes in [
    (18, "i8", "i8, i8", "or disjoint i8 %0, %1", {(1, 2): 3, (3, 2): POISON}),
    (18, "i16", "i8", "zext nneg i8 %0 to i16", {(127,): 127, (128,): POISON}),
    (19, "i8", "i16", "trunc nuw i16 %0 to i8", {(255,): 255, (256,): POISON, (-1,): POISON}),
    (19, "i8", "i16", "trunc nsw i16 %0 to i8", {(-1,): 255, (128,): POISON}),
    (20, "i1", "i8, i8", "icmp samesign ult i8 %0, %1", {(-2, -1): 1, (1, -1): POISON}),
    (19, "i8", "i8 range(i8 -2, 3)", "add i8 %0, 0", {(-2,): 254, (2,): 2, (3,): POISON, (-3,): POISON}),
    (19, "ptr", "ptr, i64", "getelementptr inbounds nuw i8, ptr %0, i64 %1", {(8, 1): 9, (8, -1): POISON}),
    (19, "ptr", "ptr, i64", "getelementptr nusw i8, ptr %0, i64 %1", {(8, -1): 7, (8, -9): POISON, (-1, 1): POISON}),
    (19, "ptr", "ptr, i64", "getelementptr nuw i16, ptr %0, i64 %1", {(8, 1): 10, (8, 2**63): POISON, (-2, 1): POISON}),
    (16, "ptr", "ptr nonnull align 4", "getelementptr i8, ptr %0", {(8,): 8, (0,): POISON, (6,): POISON}),
]:
    if since <= LLVM:
        source = f"define {result} @f({parameters}) {{ %r = {text}\nret {result} %r }}"
        promised, plain = (export(source, mode=mode)["f"] for mode in ("export", "export-optimised"))
        assert not plain.all("Select"), text
        for inputs, outcome in outcomes.items():
            assert promised.evaluate(*inputs) == [outcome], (text, inputs)

source = """
declare void @llvm.assume(i1)
define i8 @certain(ptr %p) {
  %r = load i8, ptr %p, !range !0, !noundef !{}
  ret i8 %r
}
define i8 @ranges(ptr %p) {
  %r = load i8, ptr %p, !range !1
  ret i8 %r
}
define ptr @pointer(ptr %p) {
  %r = load ptr, ptr %p, !nonnull !{}, !align !{i64 8}, !noundef !{}
  ret ptr %r
}
define float @finite(float %a, float %b) {
  %r = fadd nnan float %a, %b
  ret float %r
}
define void @assumed(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]
  ret void
}
!0 = !{i8 0, i8 2}
!1 = !{i8 0, i8 2, i8 5, i8 7}
"""
module = export(source)
assert [it.details for it in module["certain"].all("RequireRange")] == [{"low": 0, "end": 2}]
ranges = module["ranges"]
# The load stands in for a parameter.
ranges.arguments = [ranges.instructions.pop(0)]
assert [number for number in range(256) if ranges.evaluate(number) != [POISON]] == [0, 1, 5, 6]
assert module["pointer"].all("RequireNonNull") and module["pointer"].all("RequireAlignment")[0].details == 8
assert [len(it.operands) for it in module["finite"].all("RequireFinite")] == [2, 1]
assert module["assumed"].all("RequireAlignment")[0].details == 16 and module["assumed"].calls("llvm.assume")
for body in export(source, mode="export-optimised").bodies.values():
    assert not any(it.op.startswith("Require") or it.op == "Select" for it in body.instructions)
