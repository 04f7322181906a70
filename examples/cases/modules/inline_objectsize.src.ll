; Inlining may show the size of the object.
; expect: proved

@buffer = internal global [8 x i8] zeroinitializer

define internal i64 @g(ptr %p) {
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %r
}

define i64 @f() {
  %r = call i64 @g(ptr @buffer)
  ret i64 %r
}
