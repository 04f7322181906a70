; A call that reads inaccessible memory may give another result after one that writes it.
; expect: refuted

define i32 @src() {
  %x = call i32 @get()
  call void @set()
  %y = call i32 @get()
  ret i32 %y
}

define i32 @tgt() {
  %x = call i32 @get()
  call void @set()
  ret i32 %x
}

declare i32 @get() nounwind willreturn memory(inaccessiblemem: read)
declare void @set()
