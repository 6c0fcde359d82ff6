; IR without source or positions is checked too.
; RUN: %opt -passes=stack -pass-remarks=stack -disable-output %s 2>&1 | FileCheck %s --implicit-check-not='unstable code'
; RUN: %opt -passes=stack -S %s -o %t.after && opt -S %s -o %t.before && cmp %t.before %t.after

; CHECK: remark: {{.*}} unstable code: this check is constant {{.*}} [signed-overflow]
; CHECK: remark: {{.*}} cause:
define i1 @wraps(i32 %x) {
  %sum = add nsw i32 %x, 100
  %wrapped = icmp slt i32 %sum, %x
  ret i1 %wrapped
}

define i1 @may_wrap(i32 %x) {
  %sum = add i32 %x, 100
  %wrapped = icmp slt i32 %sum, %x
  ret i1 %wrapped
}

; CHECK: remark: {{.*}} unstable code: {{.*}} [null-deref]
; CHECK: remark: {{.*}} cause:
define i32 @merged(ptr %p, i1 %first) {
  br i1 %first, label %left, label %right
left:
  %a = load i32, ptr %p
  br label %join
right:
  store i32 0, ptr %p
  br label %join
join:
  %v = phi i32 [ %a, %left ], [ 0, %right ]
  %null = icmp eq ptr %p, null
  %r = select i1 %null, i32 -1, i32 %v
  ret i32 %r
}

define i1 @other_address_space(ptr addrspace(1) %p) {
  %v = load i32, ptr addrspace(1) %p
  %null = icmp eq ptr addrspace(1) %p, null
  ret i1 %null
}
