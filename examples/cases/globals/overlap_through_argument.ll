; An argument may equal both strings, which are never compared with each other.
; expect: unknown
; reason: may overlap

@a = private unnamed_addr constant [3 x i8] c"ab\00"
@b = private unnamed_addr constant [2 x i8] c"b\00"

define i1 @src(ptr noundef %p) {
  %c = icmp eq ptr %p, getelementptr (i8, ptr @a, i64 1)
  ret i1 %c
}

define i1 @tgt(ptr noundef %p) {
  %c = icmp eq ptr %p, getelementptr (i8, ptr @a, i64 1)
  %d = icmp ne ptr %p, @b
  %r = and i1 %c, %d
  ret i1 %r
}
