; C17 7.21.3p4 and LangRef Object Lifetime: fclose ends the FILE object, so the invented load is undefined.
; expect: refuted
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare i32 @fclose(ptr)

define i32 @src(ptr %f) {
  %a = load i32, ptr %f
  %r = call i32 @fclose(ptr %f)
  ret i32 %a
}

define i32 @tgt(ptr %f) {
  %a = load i32, ptr %f
  %r = call i32 @fclose(ptr %f)
  %d = load i32, ptr %f
  ret i32 %a
}
