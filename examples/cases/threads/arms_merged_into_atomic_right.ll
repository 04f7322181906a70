; expect: proved
; A plain load is made atomic, and merged with the one in the other arm.
define i32 @src(i1 noundef %shared, ptr noundef %cell) {
entry:
  br i1 %shared, label %racy, label %owned
racy:
  %a = load atomic i32, ptr %cell monotonic, align 4
  br label %join
owned:
  %b = load i32, ptr %cell, align 4
  br label %join
join:
  %v = phi i32 [ %a, %racy ], [ %b, %owned ]
  ret i32 %v
}

define i32 @tgt(i1 noundef %shared, ptr noundef %cell) {
entry:
  %v = load atomic i32, ptr %cell monotonic, align 4
  ret i32 %v
}
