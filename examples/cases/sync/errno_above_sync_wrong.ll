; Wrong. The pointer may be that of `errno`, which the child sets.
; expect: unknown
target triple = "x86_64-unknown-linux-gnu"
declare double @log(double) nounwind willreturn memory(errnomem: write)
declare token @llvm.syncregion.start()

define i32 @src(ptr %p) {
  %sr = call token @llvm.syncregion.start()
  detach within %sr, label %ch, label %co
ch:
  %z = call double @log(double -1.0)
  reattach within %sr, label %co
co:
  sync within %sr, label %e
e:
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %sr = call token @llvm.syncregion.start()
  detach within %sr, label %ch, label %co
ch:
  %z = call double @log(double -1.0)
  reattach within %sr, label %co
co:
  %v = load i32, ptr %p
  sync within %sr, label %e
e:
  ret i32 %v
}
