; The child may still be storing when the caller goes on.
; expect: unknown

define i32 @src(ptr %p, ptr %q) {
e:
  %s = call token @llvm.syncregion.start()
  detach within %s, label %c, label %k
c:
  store i32 1, ptr @G
  reattach within %s, label %k
k:
  sync within %s, label %d
d:
  ret i32 0
}

define i32 @tgt(ptr %p, ptr %q) {
e:
  %s = call token @llvm.syncregion.start()
  detach within %s, label %c, label %k
c:
  store i32 1, ptr @G
  reattach within %s, label %k
k:
  ret i32 0
}

@G = global i32 0
declare token @llvm.syncregion.start()
