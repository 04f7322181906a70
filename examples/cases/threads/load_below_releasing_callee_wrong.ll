; Wrong. After the callee's release, another thread may write what is loaded.
; expect: refuted
@x = global i32 0, align 4
@f = global i32 0, align 4
define void @h() {
  store atomic i32 1, ptr @f release, align 4
  ret void
}

define i32 @src() {
  %v = load i32, ptr @x
  call void @h()
  ret i32 %v
}

define i32 @tgt() {
  call void @h()
  %v = load i32, ptr @x
  ret i32 %v
}
