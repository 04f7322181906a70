; A load from within a `memset` has its bytes.
; expect: proved
; wrong: ret i16 257 => ret i16 1
; wrong in src: i64 6 => i64 7
define i16 @src(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  %at = getelementptr i8, ptr %p, i64 6
  %v = load i16, ptr %at, align 1
  ret i16 %v
}

define i16 @tgt(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  ret i16 257
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
