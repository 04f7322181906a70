; Unless it is speculatable, a call may be undefined.
; expect: refuted

define void @src(ptr noundef %p) {
  ret void
}

define void @tgt(ptr noundef %p) {
  %a = call i8 @get(ptr %p)
  ret void
}

declare i8 @get(ptr) willreturn nounwind memory(argmem: read)
