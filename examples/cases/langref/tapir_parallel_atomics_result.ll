; LangRef Atomic Memory Ordering Constraints, monotonic: the load is parallel to the child's store and may read 0, which
; the source never returns.
; expect: refuted
declare token @llvm.syncregion.start()
@a = global i32 0

define i32 @src() {
  store i32 0, ptr @a
  %sr = call token @llvm.syncregion.start()
  detach within %sr, label %ch, label %co
ch:
  store atomic i32 1, ptr @a monotonic, align 4
  reattach within %sr, label %co
co:
  %y = load atomic i32, ptr @a monotonic, align 4
  sync within %sr, label %e
e:
  ret i32 1
}

define i32 @tgt() {
  store i32 0, ptr @a
  %sr = call token @llvm.syncregion.start()
  detach within %sr, label %ch, label %co
ch:
  store atomic i32 1, ptr @a monotonic, align 4
  reattach within %sr, label %co
co:
  %y = load atomic i32, ptr @a monotonic, align 4
  sync within %sr, label %e
e:
  ret i32 %y
}
