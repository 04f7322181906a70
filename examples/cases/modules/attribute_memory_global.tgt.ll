@count = global i32 0

define internal i32 @get(ptr readonly captures(none) %p) nofree norecurse nosync nounwind willreturn memory(argmem: read) {
  %w = load i32, ptr @count
  %u = load i32, ptr %p
  %v = add i32 %u, %w
  ret i32 %v
}

define i32 @find(ptr readonly captures(none) %p, ptr writeonly captures(none) initializes((0, 4)) %out) nofree norecurse nosync nounwind memory(argmem: readwrite) {
entry:
  br label %loop
loop:
  %q = phi ptr [ %p, %entry ], [ %next, %loop ]
  %v = call i32 @get(ptr %q)
  %next = getelementptr i8, ptr %q, i64 4
  %more = icmp ne i32 %v, 0
  br i1 %more, label %loop, label %done
done:
  store i32 %v, ptr %out
  ret i32 %v
}
