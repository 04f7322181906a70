; A thread that acquires the pointer relies on the fence for the first store.
; expect: unknown
define void @src(ptr %slot, ptr noalias %object) {
  store i8 1, ptr %object
  fence release
  store atomic ptr %object, ptr %slot monotonic, align 8
  ret void
}

define void @tgt(ptr %slot, ptr noalias %object) {
  fence release
  store i8 1, ptr %object
  store atomic ptr %object, ptr %slot monotonic, align 8
  ret void
}
