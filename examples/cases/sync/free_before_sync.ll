; The memory may be freed when the child reads it.
; expect: unknown

define i32 @src(ptr %p, ptr %q) {
e:
  %s = call token @llvm.syncregion.start()
  detach within %s, label %c, label %k
c:
  %v = load i32, ptr %p
  store i32 %v, ptr @G
  reattach within %s, label %k
k:
  sync within %s, label %d
d:
  call void @free(ptr %p)
  ret i32 0
}

define i32 @tgt(ptr %p, ptr %q) {
e:
  %s = call token @llvm.syncregion.start()
  detach within %s, label %c, label %k
c:
  %v = load i32, ptr %p
  store i32 %v, ptr @G
  reattach within %s, label %k
k:
  call void @free(ptr %p)
  sync within %s, label %d
d:
  ret i32 0
}

@G = global i32 0
declare token @llvm.syncregion.start()
declare void @free(ptr)
