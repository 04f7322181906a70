; C17 7.4.1p1: isdigit returns any nonzero value. Under lli-22 with '5' the source returns 1 and the target 2048.
; expect: refuted
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare i32 @isdigit(i32)

define i32 @src(i8 %c) {
  %x = zext i8 %c to i32
  %s = sub i32 %x, 48
  %b = icmp ult i32 %s, 10
  %r = zext i1 %b to i32
  ret i32 %r
}

define i32 @tgt(i8 %c) {
  %x = zext i8 %c to i32
  %r = call i32 @isdigit(i32 %x)
  ret i32 %r
}
