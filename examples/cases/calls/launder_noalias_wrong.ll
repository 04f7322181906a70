; The result is no new allocation.
; expect: unknown
; reason: attributes that `llvm.launder

define ptr @src(ptr %x) {
  %r = call ptr @llvm.launder.invariant.group.p0(ptr %x)
  ret ptr %r
}

define ptr @tgt(ptr %x) {
  %r = call noalias ptr @llvm.launder.invariant.group.p0(ptr %x)
  ret ptr %r
}
