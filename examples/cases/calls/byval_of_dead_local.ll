; Wrong. A dead local reads as poison, so the source is defined.
; expect: refuted
define void @src() {
  %a = alloca i16
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @g(ptr byval(i16) %a)
  ret void
}

define void @tgt() {
  call void @g(ptr byval(i16) poison)
  ret void
}

declare void @g(ptr byval(i16))
declare void @llvm.lifetime.end.p0(ptr)
