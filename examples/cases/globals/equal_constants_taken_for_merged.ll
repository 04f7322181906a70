; A linker may merge the two, but need not.
; expect: refuted
@a = private unnamed_addr constant [2 x i8] c"a\00"
@b = private unnamed_addr constant [2 x i8] c"a\00"

define i1 @src() {
  ret i1 true
}

define i1 @tgt() {
  %c = icmp eq ptr @a, @b
  ret i1 %c
}
