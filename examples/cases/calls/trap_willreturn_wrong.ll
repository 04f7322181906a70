; A trap does not return.
; expect: unknown
; reason: attributes that `llvm.trap`

define void @src() {
  call void @llvm.trap()
  unreachable
}

define void @tgt() {
  call void @llvm.trap() willreturn
  unreachable
}
