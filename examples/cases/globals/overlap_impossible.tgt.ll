@a = private unnamed_addr constant [2 x i8] c"a\00"
@b = private unnamed_addr constant [3 x i8] c"bc\00"

define i1 @f() {
  %p = getelementptr i8, ptr @b, i64 1
  %c = icmp eq ptr @a, %p
  ret i1 %c
}
