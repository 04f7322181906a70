; A debugger sees the first store.
; expect: refuted

@g = global i32 0

define void @src() {
  store i32 1, ptr @g
  call void @llvm.debugtrap()
  store i32 2, ptr @g
  ret void
}

define void @tgt() {
  call void @llvm.debugtrap()
  store i32 2, ptr @g
  ret void
}
