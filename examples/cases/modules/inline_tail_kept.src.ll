; It still is, and is given a local of its new caller.
; expect: refuted

declare void @use(ptr)

define internal void @pass(ptr %p) {
  tail call void @use(ptr %p)
  ret void
}

define void @f() {
  %a = alloca i32
  call void @pass(ptr %a)
  ret void
}
