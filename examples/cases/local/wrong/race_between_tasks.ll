; A task may race with its parent even where there is no other thread.
; expect: unknown
; flags: --single-threaded

define i8 @src(ptr %p) {
  %region = call token @llvm.syncregion.start()
  detach within %region, label %child, label %rest
child:
  store i8 2, ptr %p
  reattach within %region, label %rest
rest:
  store i8 1, ptr %p
  sync within %region, label %done
done:
  ret i8 1
}

define i8 @tgt(ptr %p) {
  %region = call token @llvm.syncregion.start()
  detach within %region, label %child, label %rest
child:
  store i8 2, ptr %p
  reattach within %region, label %rest
rest:
  store i8 1, ptr %p
  %x = load i8, ptr %p
  sync within %region, label %done
done:
  ret i8 %x
}

declare token @llvm.syncregion.start()
