; The load races in the source, so any value will do.
; expect: proved

@x = external global i32, align 4
declare token @llvm.syncregion.start()

define i32 @src(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  store i32 %v, ptr @x, align 4
  reattach within %r, label %rest
rest:
  %a = load i32, ptr @x, align 4
  sync within %r, label %done
done:
  ret i32 %a
}

define i32 @tgt(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  store i32 %v, ptr @x, align 4
  reattach within %r, label %rest
rest:
  sync within %r, label %done
done:
  ret i32 7
}
