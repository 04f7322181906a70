; The loop is made of volatile accesses, as the fixed pass writes it; the LangRef leaves their widths open. llvm/llvm-
; project/pull/97545
; expect: unknown
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @slide(ptr noundef %fifo) {
entry:
  %from = getelementptr inbounds i8, ptr %fifo, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %fifo, ptr %from, i64 3, i1 true)
  ret void
}
