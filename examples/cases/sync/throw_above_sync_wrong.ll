; Wrong. If the call unwinds, the caller races with the child.
; expect: unknown
declare void @g() memory(none) nosync willreturn
declare token @llvm.syncregion.start()
@x = global i32 0, align 4

define void @src() {
  %sr = call token @llvm.syncregion.start()
  detach within %sr, label %ch, label %co
ch:
  store i32 1, ptr @x
  reattach within %sr, label %co
co:
  sync within %sr, label %e
e:
  call void @g()
  ret void
}

define void @tgt() {
  %sr = call token @llvm.syncregion.start()
  detach within %sr, label %ch, label %co
ch:
  store i32 1, ptr @x
  reattach within %sr, label %co
co:
  call void @g()
  sync within %sr, label %e
e:
  ret void
}
