; The callee may call back into the module.
; expect: refuted

define void @src() {
  call void @f()
  ret void
}

define void @tgt() {
  call void @f() nocallback
  ret void
}

declare void @f()
