; The alignment of the copy is part of the calling convention.
; expect: refuted

define void @src(ptr %p) {
  call void @g(ptr byval(i32) align 1 %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr byval(i32) align 16 %p)
  ret void
}

declare void @g(ptr)
