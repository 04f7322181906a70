; expect: proved
; flags: --assume llvm
; The callee sees the same bytes, since an integer is assumed to carry a pointer's provenance.
declare i64 @reads() nounwind willreturn memory(read)
define i64 @src(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  %seen = call i64 @reads()
  ret i64 %seen
}
define i64 @tgt(ptr %to, ptr %from) {
  %word = load i64, ptr %from, align 1
  store i64 %word, ptr %to, align 1
  %seen = call i64 @reads()
  ret i64 %seen
}
