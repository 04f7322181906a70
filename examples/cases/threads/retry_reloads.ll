; The exchange in a retry loop that reloads its expected value no longer releases.
; expect: refuted

@top = external global i32, align 4
@data = external global i32, align 4

define void @src() {
entry:
  store i32 1, ptr @data, align 4
  %first = load atomic i32, ptr @top monotonic, align 4
  br label %again
again:
  %old = phi i32 [ %first, %entry ], [ %seen, %again ]
  %pair = cmpxchg weak ptr @top, i32 %old, i32 7 release monotonic, align 4
  %seen = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %out, label %again
out:
  ret void
}

define void @tgt() {
entry:
  store i32 1, ptr @data, align 4
  %first = load atomic i32, ptr @top monotonic, align 4
  br label %again
again:
  %old = phi i32 [ %first, %entry ], [ %seen, %again ]
  %pair = cmpxchg weak ptr @top, i32 %old, i32 7 monotonic monotonic, align 4
  %seen = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %out, label %again
out:
  ret void
}
