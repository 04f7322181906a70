; Not if what it reads has changed.
; expect: refuted

define i8 @src(ptr noundef %p) {
  %a = call i8 @get(ptr %p)
  store i8 1, ptr %p
  %b = call i8 @get(ptr %p)
  ret i8 %b
}

define i8 @tgt(ptr noundef %p) {
  %a = call i8 @get(ptr %p)
  store i8 1, ptr %p
  ret i8 %a
}

declare i8 @get(ptr) willreturn nounwind memory(argmem: read)
