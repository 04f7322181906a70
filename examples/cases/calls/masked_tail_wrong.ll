; Wrong. A tail call must keep off its caller's stack.
; expect: refuted
@G = global i8 0
define void @src() {
  %a = alloca <2 x i8>
  call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %a, <2 x i1> splat (i1 true))
  %v = load i8, ptr %a
  store i8 %v, ptr @G
  ret void
}

define void @tgt() {
  %a = alloca <2 x i8>
  tail call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %a, <2 x i1> splat (i1 true))
  %v = load i8, ptr %a
  store i8 %v, ptr @G
  ret void
}
