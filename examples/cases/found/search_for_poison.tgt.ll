@vowels = constant [5 x i8] c"aeiou"
declare ptr @memchr(ptr, i32, i64)
define ptr @f(i32 %c) {
  %1 = trunc i32 %c to i8
  switch i8 %1, label %.split [
  ]
memchr.success:                                   ; No predecessors!
  br label %.split
.split:
  ret ptr null
}
