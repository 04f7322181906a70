; C17 7.12.1p5: on overflow errno acquires ERANGE. Under lli-22 the source returns 34 and the target 0.
; expect: unknown
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare ptr @__errno_location() memory(none) nounwind willreturn
declare double @exp(double)

define i32 @src() {
  %e = call ptr @__errno_location()
  store i32 0, ptr %e
  %r = call double @exp(double 1000.0)
  %v = load i32, ptr %e
  ret i32 %v
}

define i32 @tgt() {
  %e = call ptr @__errno_location()
  store i32 0, ptr %e
  ret i32 0
}
