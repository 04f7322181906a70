; expect: refuted
; flags: --assume llvm
; passes: instcombine
; A volatile store may be to address 0.
declare void @use(ptr)
define void @f(ptr %p) {
  store volatile i8 0, ptr %p
  call void @use(ptr noundef %p)
  ret void
}
