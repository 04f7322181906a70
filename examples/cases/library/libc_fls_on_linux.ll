; fls is in neither C17 (7.1.3), POSIX nor glibc, so on Linux it is the program's own function. opt-22 -O2 leaves the
; call.
; expect: refuted
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare i32 @fls(i32)

define i32 @src() {
  %r = call i32 @fls(i32 8)
  ret i32 %r
}

define i32 @tgt() {
  ret i32 4
}
