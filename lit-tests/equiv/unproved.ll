; Edits that look harmless, and are not. None may be proved.
; RUN: %python %S/../tools/edits.py %s %t

declare void @emit(i32)
declare i32 @square(i32) memory(none) nounwind willreturn
declare i32 @slow(i32) memory(none) nounwind
declare i32 @throws(i32) memory(none) willreturn
declare void @hidden() memory(inaccessiblemem: readwrite) nounwind willreturn
declare i32 @get() memory(inaccessiblemem: read) nounwind willreturn

; unproved
define i1 @emitted_poison(i32 %x) {
  %y = add nsw i32 %x, 1
  call void @emit(i32 %y)
  %r = icmp eq i32 %x, 2147483647
  ret i1 %r ; old
  ret i1 false ; new
}

; unproved
define i32 @returned_poison(i32 %x, ptr %p) {
  %y = add nsw i32 %x, 1
  %r = icmp eq i32 %x, 2147483647
  store i1 %r, ptr %p ; old
  store i1 false, ptr %p ; new
  ret i32 %y
}

; unproved
define i1 @range_without_noundef(ptr %p) {
  %a = load i8, ptr %p, !range !{i8 0, i8 2}
  %b = load i8, ptr %p
  %r = icmp ugt i8 %b, 1
  ret i1 %r ; old
  ret i1 false ; new
}

; unproved
define i1 @nonnull_without_noundef(ptr nonnull noundef %p, ptr %q) { ; new
define i1 @nonnull_without_noundef(ptr nonnull %p, ptr %q) { ; old
  ret i1 true
}

; unproved
define i32 @loads_poison(ptr %p) {
  store i32 poison, ptr %p ; new
  %v = load i32, ptr %p ; new
  %z = and i32 %v, 0 ; new
  store i32 0, ptr %p
  ret i32 0 ; old
  ret i32 %z ; new
}

; unproved
define i32 @undef_twice() {
  %u = add i32 undef, 0 ; new
  %z = sub i32 %u, %u ; new
  ret i32 0 ; old
  ret i32 %z ; new
}

; unproved
define i32 @gains_flag(i32 %x) {
  %y = add i32 %x, 1 ; old
  %y = add nuw i32 %x, 1 ; new
  ret i32 %y
}

; unproved
define i1 @select_to_and(i1 %c, i32 %x) {
  %y = add nsw i32 %x, 1
  %d = icmp sgt i32 %y, 0
  %r = select i1 %c, i1 %d, i1 false ; old
  %r = and i1 %c, %d ; new
  ret i1 %r
}

; unproved
define i32 @loses_freeze(i32 %x) {
  %y = add nsw i32 %x, 1
  %z = freeze i32 %y
  ret i32 %z ; old
  ret i32 %y ; new
}

; unproved
define i32 @gains_frozen_flag(i32 %x) {
  %y = add i32 %x, 1 ; old
  %y = add nsw i32 %x, 1 ; new
  %z = freeze i32 %y ; new
  ret i32 %y ; old
  ret i32 %z ; new
}

; unproved
define i32 @may_not_end(i32 %x) {
  %y = call i32 @slow(i32 %x) ; old
  ret i32 0
}

; unproved
define i32 @may_throw(i32 %x) {
  %y = call i32 @throws(i32 %x) ; old
  ret i32 0
}

; unproved
define i32 @hidden_state() {
  %a = call i32 @get()
  call void @hidden()
  %b = call i32 @get()
  ret i32 %b ; old
  ret i32 %a ; new
}

; unproved
define ptr @gains_inbounds(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8 ; old
  %q = getelementptr inbounds i8, ptr %p, i64 8 ; new
  ret ptr %q
}

; unproved
define float @gains_nnan(float %x) {
  %y = fadd float %x, 1.0 ; old
  %y = fadd nnan float %x, 1.0 ; new
  ret float %y
}

; unproved
define float @gains_nsz(float %x) {
  %y = fmul float %x, 3.0 ; old
  %y = fmul nsz float %x, 3.0 ; new
  ret float %y
}

; unproved
define void @convention() {
  call void @emit(i32 0) ; old
  call fastcc void @emit(i32 0) ; new
  ret void
}

; unproved
define i32 @gains_dereferenceable(ptr dereferenceable(4) %p) { ; new
define i32 @gains_dereferenceable(ptr %p) { ; old
  ret i32 0
}

; unproved
define void @gains_readonly(ptr readonly %p) { ; new
define void @gains_readonly(ptr %p) { ; old
  store i32 0, ptr %p
  ret void
}

; unproved
define void @gains_noreturn() noreturn { ; new
define void @gains_noreturn() { ; old
  ret void
}

; unproved
define i32 @unset_slot(i32 %x) {
  %s = alloca [2 x i32] ; new
  %u = load i32, ptr %s ; new
  %z = sub i32 %u, %u ; new
  ret i32 0 ; old
  ret i32 %z ; new
}
