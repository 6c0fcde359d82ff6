; The IR keeps what the checker does not need.
; RUN: %opt -passes=stack -pass-remarks=stack -stack-options=print=lifted -disable-output %s 2>&1 | FileCheck %s

; CHECK: = poison
; CHECK: integer add nuw
; CHECK: integer {{.*}} exact
; CHECK: = freeze
define i32 @keeps(i32 %x, i1 %c) {
  %sum = add nuw i32 %x, 1
  %half = lshr exact i32 %sum, 1
  %either = select i1 %c, i32 %half, i32 poison
  %fixed = freeze i32 %either
  ret i32 %fixed
}
