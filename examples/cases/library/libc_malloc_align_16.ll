; C17 7.22.3p1: malloc(64) suits any fundamental alignment, which is 16 on x86-64 Linux.
; expect: proved
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare ptr @malloc(i64)

define ptr @src() {
  %p = call ptr @malloc(i64 64)
  ret ptr %p
}

define ptr @tgt() {
  %p = call align 16 ptr @malloc(i64 64)
  ret ptr %p
}
