; The load crosses the inner sync.
; expect: refuted

@x = external global i32, align 4
@y = external global i32, align 4
declare token @llvm.syncregion.start()

define i32 @src(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  %inner = call token @llvm.syncregion.start()
  detach within %inner, label %leaf, label %wait
leaf:
  store i32 %v, ptr @x, align 4
  reattach within %inner, label %wait
wait:
  sync within %inner, label %joined
joined:
  %a = load i32, ptr @x, align 4
  store i32 %a, ptr @y, align 4
  reattach within %r, label %rest
rest:
  sync within %r, label %done
done:
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  %inner = call token @llvm.syncregion.start()
  detach within %inner, label %leaf, label %wait
leaf:
  store i32 %v, ptr @x, align 4
  reattach within %inner, label %wait
wait:
  %a = load i32, ptr @x, align 4
  sync within %inner, label %joined
joined:
  store i32 %a, ptr @y, align 4
  reattach within %r, label %rest
rest:
  sync within %r, label %done
done:
  ret i32 0
}
