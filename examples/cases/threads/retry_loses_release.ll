; That the source could fail until past the loop bound is no excuse.
; expect: refuted

@x = external global i32, align 4
@y = external global i32, align 4

define i32 @src(i32 noundef %v) {
entry:
  store i32 %v, ptr @y, align 4
  br label %again
again:
  %p = cmpxchg weak ptr @x, i32 0, i32 1 release monotonic, align 4
  %ok = extractvalue { i32, i1 } %p, 1
  br i1 %ok, label %done, label %again
done:
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
entry:
  store i32 %v, ptr @y, align 4
  br label %again
again:
  %p = cmpxchg weak ptr @x, i32 0, i32 1 monotonic monotonic, align 4
  %ok = extractvalue { i32, i1 } %p, 1
  br i1 %ok, label %done, label %again
done:
  ret i32 0
}
