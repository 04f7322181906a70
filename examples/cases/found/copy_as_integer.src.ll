; expect: refuted
; flags: --assume llvm
; passes: instcombine
; One poison byte spreads to the others.
@a = global i32 0
@b = global i32 0
define i8 @f(ptr %from, i8 %x, ptr %to) {
  store i8 %x, ptr %from
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)
  %second = getelementptr i8, ptr %to, i64 1
  %r = load i8, ptr %second
  ret i8 %r
}
