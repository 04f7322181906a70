; expect: proved
; Each strand keeps to its own instance.
declare token @llvm.syncregion.start()
@t = thread_local global i32 0
declare ptr @llvm.threadlocal.address.p0(ptr)

define i32 @src() {
  %sr = call token @llvm.syncregion.start()
  %a = call ptr @llvm.threadlocal.address.p0(ptr @t)
  detach within %sr, label %ch, label %co
ch:
  %b = call ptr @llvm.threadlocal.address.p0(ptr @t)
  %one = sub i32 2, 1
  store i32 %one, ptr %b
  reattach within %sr, label %co
co:
  sync within %sr, label %e
e:
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
  %sr = call token @llvm.syncregion.start()
  %a = call ptr @llvm.threadlocal.address.p0(ptr @t)
  detach within %sr, label %ch, label %co
ch:
  %b = call ptr @llvm.threadlocal.address.p0(ptr @t)
  store i32 1, ptr %b
  reattach within %sr, label %co
co:
  sync within %sr, label %e
e:
  %v = load i32, ptr %a
  ret i32 %v
}
