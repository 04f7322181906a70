; The child's callee writes only another global.
; expect: proved

@x = external global i32, align 4
@y = external global i32, align 4
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare token @llvm.syncregion.start()

define i32 @src(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  call void @fill(ptr @y)
  reattach within %r, label %rest
rest:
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
  call void @fill(ptr @y)
  reattach within %r, label %rest
rest:
  %a = load i32, ptr @x, align 4
  sync within %r, label %done
done:
  ret i32 %a
}
