; A source that is undefined for one `vscale` still binds the target for the others.
; expect: refuted

define i32 @src() vscale_range(1,2) {
  %v = call i32 @llvm.vscale.i32()
  %one = icmp eq i32 %v, 1
  br i1 %one, label %never, label %done
never:
  unreachable
done:
  ret i32 0
}

define i32 @tgt() vscale_range(1,2) {
  ret i32 1
}

declare i32 @llvm.vscale.i32()
