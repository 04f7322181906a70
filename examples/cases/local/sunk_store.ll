; A store on each path becomes one after the join, though it is not the last on its path.
; expect: proved
; wrong: [ 2, %left ] => [ 3, %left ]
; wrong in src: %p, i64 4 => %p, i64 2
define void @src(i1 %c, ptr %p, i32 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %p
  br label %join
right:
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %q, align 1
  br label %join
join:
  ret void
}

define void @tgt(i1 %c, ptr %p, i32 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  %q = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %q, align 1
  br label %join
join:
  %v = phi i32 [ 2, %left ], [ %x, %right ]
  store i32 %v, ptr %p
  ret void
}
