; The child does not write @right, so this load may cross the sync.
; expect: proved

@left = external global i32, align 4
@right = external global i32, align 4

declare token @llvm.syncregion.start()

define i32 @src(i32 noundef %x) {
entry:
  %region = call token @llvm.syncregion.start()
  detach within %region, label %child, label %continue
child:
  store i32 %x, ptr @left, align 4
  reattach within %region, label %continue
continue:
  sync within %region, label %done
done:
  %v = load i32, ptr @right, align 4
  ret i32 %v
}

define i32 @tgt(i32 noundef %x) {
entry:
  %region = call token @llvm.syncregion.start()
  detach within %region, label %child, label %continue
child:
  store i32 %x, ptr @left, align 4
  reattach within %region, label %continue
continue:
  %v = load i32, ptr @right, align 4
  sync within %region, label %done
done:
  ret i32 %v
}
