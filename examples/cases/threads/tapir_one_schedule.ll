; The target returns what one schedule gives, but keeps the others.
; expect: unknown

@x = external global i32, align 4
declare token @llvm.syncregion.start()

define i32 @src(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  store atomic i32 1, ptr @x monotonic, align 4
  reattach within %r, label %rest
rest:
  store atomic i32 2, ptr @x monotonic, align 4
  sync within %r, label %done
done:
  %a = load i32, ptr @x, align 4
  ret i32 %a
}

define i32 @tgt(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  store atomic i32 1, ptr @x monotonic, align 4
  reattach within %r, label %rest
rest:
  store atomic i32 2, ptr @x monotonic, align 4
  sync within %r, label %done
done:
  ret i32 2
}
