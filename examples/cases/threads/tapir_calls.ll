; Each task refines its twin, whatever the parallel calls do.
; expect: proved

@x = external global i32, align 4
declare i32 @work(i32)
declare token @llvm.syncregion.start()

define i32 @src(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  %a = call i32 @work(i32 %v)
  store i32 %a, ptr @x, align 4
  reattach within %r, label %rest
rest:
  %w = mul i32 %v, 2
  %b = call i32 @work(i32 %w)
  sync within %r, label %done
done:
  %c = load i32, ptr @x, align 4
  %s = add i32 %b, %c
  ret i32 %s
}

define i32 @tgt(i32 noundef %v) {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %child, label %rest
child:
  %a = call i32 @work(i32 %v)
  store i32 %a, ptr @x, align 4
  reattach within %r, label %rest
rest:
  %w = shl i32 %v, 1
  %b = call i32 @work(i32 %w)
  sync within %r, label %done
done:
  %c = load i32, ptr @x, align 4
  %s = add i32 %c, %b
  ret i32 %s
}
