; Right. A `deopt` bundle only reads its operands.
; expect: unknown
define void @src() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  call void @f() ["deopt"(ptr %a)]
  %v = load i32, ptr %a
  call void @ui(i32 %v)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  call void @f() ["deopt"(ptr %a)]
  %v = load i32, ptr %a
  call void @ui(i32 1)
  ret void
}

declare void @f()
declare void @ui(i32)
