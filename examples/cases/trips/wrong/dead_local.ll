; A local starts out dead if any `llvm.lifetime.start` names it, even one that never runs.
; expect: refuted

define i8 @src() {
  %p = alloca i8, align 1
  store i8 1, ptr %p, align 1
  ret i8 1
}

define i8 @tgt() {
  %p = alloca i8, align 1
  store i8 1, ptr %p, align 1
  br i1 false, label %never, label %done
never:
  call void @llvm.lifetime.start.p0(ptr %p)
  br label %done
done:
  ret i8 1
}

declare void @llvm.lifetime.start.p0(ptr)
