; expect: refuted
; flags: --assume llvm
; passes: dse
; The volatile store is merged into the plain one.
define void @f(ptr %p) {
  store i32 0, ptr %p
  store volatile i8 1, ptr %p
  ret void
}
