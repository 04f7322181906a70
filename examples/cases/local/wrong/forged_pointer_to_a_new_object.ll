; A pointer that is made from an older number may point into a new object.
; expect: refuted

define i8 @src(i64 noundef %i, ptr %q, i1 noundef %c) {
  %m = call ptr @malloc(i64 1)
  %address = ptrtoint ptr %m to i64
  call void @see(i64 %address)
  %forged = inttoptr i64 %i to ptr
  %p = select i1 %c, ptr %forged, ptr %q
  store i8 1, ptr %m
  store i8 2, ptr %p
  %x = load i8, ptr %m
  ret i8 %x
}

define i8 @tgt(i64 noundef %i, ptr %q, i1 noundef %c) {
  %m = call ptr @malloc(i64 1)
  %address = ptrtoint ptr %m to i64
  call void @see(i64 %address)
  %forged = inttoptr i64 %i to ptr
  %p = select i1 %c, ptr %forged, ptr %q
  store i8 1, ptr %m
  store i8 2, ptr %p
  ret i8 1
}

declare noalias ptr @malloc(i64)
declare void @see(i64)
