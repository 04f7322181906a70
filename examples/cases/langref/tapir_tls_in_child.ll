; LangRef 'llvm.threadlocal.address' Intrinsic: the address depends on the calling thread. A child that runs on another
; worker writes that worker's @t, so the result need not be 1.
; expect: unknown
declare token @llvm.syncregion.start()
@t = thread_local global i32 0
declare ptr @llvm.threadlocal.address.p0(ptr)

define i32 @src() {
  %sr = call token @llvm.syncregion.start()
  %a = call ptr @llvm.threadlocal.address.p0(ptr @t)
  detach within %sr, label %ch, label %co
ch:
  store i32 1, ptr %a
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
