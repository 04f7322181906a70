; expect: refuted
; flags: --assume llvm
; passes: aggressive-instcombine
; No byte is compared with `%c`, but the `switch` branches on it.
@vowels = constant [5 x i8] c"aeiou"
declare ptr @memchr(ptr, i32, i64)
define ptr @f(i32 %c) {
  %r = call ptr @memchr(ptr @vowels, i32 %c, i64 0)
  ret ptr %r
}
