; LangRef Function Attributes, nosync: the callee makes a release store, so the target is undefined once that
; synchronises. memory(argmem: readwrite) does not imply nosync.
; expect: unknown
define void @unlock(ptr %l) nounwind memory(argmem: readwrite) {
  store atomic i32 0, ptr %l release, align 4
  ret void
}

define void @src(ptr %l) {
  call void @unlock(ptr %l)
  ret void
}

define void @tgt(ptr %l) nosync {
  call void @unlock(ptr %l)
  ret void
}
