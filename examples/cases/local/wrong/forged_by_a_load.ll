; A number that is loaded as a pointer may point into a new object, once that is exposed.
; expect: refuted

define i8 @src(i64 noundef %i, ptr %g) {
entry:
  store i64 %i, ptr %g
  %m = call ptr @malloc(i64 1)
  %address = ptrtoint ptr %m to i64
  %c = icmp eq i64 %address, %i
  br i1 %c, label %same, label %other
same:
  %p = load ptr, ptr %g
  store i8 1, ptr %m
  store i8 2, ptr %p
  %x = load i8, ptr %m
  ret i8 %x
other:
  ret i8 0
}

define i8 @tgt(i64 noundef %i, ptr %g) {
entry:
  store i64 %i, ptr %g
  %m = call ptr @malloc(i64 1)
  %address = ptrtoint ptr %m to i64
  %c = icmp eq i64 %address, %i
  br i1 %c, label %same, label %other
same:
  %p = load ptr, ptr %g
  store i8 1, ptr %m
  store i8 2, ptr %p
  %x = load i8, ptr %m
  ret i8 1
other:
  ret i8 0
}

declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
