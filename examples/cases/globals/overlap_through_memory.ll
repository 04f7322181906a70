; The address of a string that may end another goes through a local.
; expect: unknown
; reason: may overlap

@a = private unnamed_addr constant [3 x i8] c"ab\00"
@b = private unnamed_addr constant [2 x i8] c"b\00"

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %s = alloca ptr
  store ptr getelementptr (i8, ptr @a, i64 1), ptr %s
  %p = load ptr, ptr %s
  %c = icmp eq ptr %p, @b
  ret i1 %c
}
