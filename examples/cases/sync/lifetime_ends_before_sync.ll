; The local may be dead when the child reads it.
; expect: refuted

define i32 @src(ptr %p, ptr %q) {
e:
  %s = call token @llvm.syncregion.start()
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %b)
  store i32 1, ptr %b
  detach within %s, label %c, label %k
c:
  %v = load i32, ptr %b
  store i32 %v, ptr @G
  reattach within %s, label %k
k:
  sync within %s, label %d
d:
  call void @llvm.lifetime.end.p0(ptr %b)
  ret i32 0
}

define i32 @tgt(ptr %p, ptr %q) {
e:
  %s = call token @llvm.syncregion.start()
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %b)
  store i32 1, ptr %b
  detach within %s, label %c, label %k
c:
  %v = load i32, ptr %b
  store i32 %v, ptr @G
  reattach within %s, label %k
k:
  call void @llvm.lifetime.end.p0(ptr %b)
  sync within %s, label %d
d:
  ret i32 0
}

@G = global i32 0
declare token @llvm.syncregion.start()
