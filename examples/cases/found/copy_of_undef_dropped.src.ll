; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The copy leaves undef where there was poison.
@a = global [16 x i8] zeroinitializer
define i8 @f(ptr %p, i8 %x) {
  %fresh = alloca [16 x i8]
  store i8 %x, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %fresh, i64 16, i1 false)
  %r = load i8, ptr %p
  ret i8 %r
}
