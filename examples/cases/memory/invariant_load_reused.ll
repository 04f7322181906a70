; The call cannot change an invariant location.
; expect: proved

define i32 @src(ptr %p) {
  %a = load i32, ptr %p, !invariant.load !0
  call void @other()
  %b = load i32, ptr %p
  ret i32 %b
}

define i32 @tgt(ptr %p) {
  %a = load i32, ptr %p, !invariant.load !0
  call void @other()
  ret i32 %a
}

declare void @other()
!0 = !{}
