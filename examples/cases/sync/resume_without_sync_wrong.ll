; Wrong. The caller races with the child.
; expect: unknown
declare token @llvm.syncregion.start()
@x = global i32 0, align 4
declare i32 @pers(...)

define void @src() personality ptr @pers {
  %sr = call token @llvm.syncregion.start()
  detach within %sr, label %ch, label %co
ch:
  store i32 1, ptr @x
  reattach within %sr, label %co
co:
  sync within %sr, label %e
e:
  resume i32 0
}

define void @tgt() personality ptr @pers {
  %sr = call token @llvm.syncregion.start()
  detach within %sr, label %ch, label %co
ch:
  store i32 1, ptr @x
  reattach within %sr, label %co
co:
  resume i32 0
}
