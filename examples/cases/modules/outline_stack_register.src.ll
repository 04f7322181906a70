; The callee has another stack pointer.
; expect: unsupported
; reason: depends on the frame

define i64 @f() {
  %s = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %s
}

!0 = !{!"rsp"}
