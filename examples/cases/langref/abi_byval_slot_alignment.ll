; LangRef Parameter Attributes, byval: align sets the alignment of the stack slot, so it is ABI. llc-22 reads the
; argument from another stack offset.
; expect: refuted
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @src(ptr byval(i64) align 8 %a, ptr byval(i64) align 8 %p) {
  %v = load i64, ptr %p
  ret i64 %v
}

define i64 @tgt(ptr byval(i64) align 8 %a, ptr byval(i64) align 64 %p) {
  %v = load i64, ptr %p
  ret i64 %v
}
