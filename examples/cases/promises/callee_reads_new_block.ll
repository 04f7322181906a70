; A later callee may read what an earlier one has allocated.
; expect: unknown

declare ptr @allocate()
declare void @look()

define void @src() memory(inaccessiblemem: readwrite) {
  %p = call ptr @allocate()
  store i8 1, ptr %p
  call void @look()
  store i8 2, ptr %p
  ret void
}

define void @tgt() memory(inaccessiblemem: readwrite) {
  %p = call ptr @allocate()
  store i8 7, ptr %p
  call void @look()
  store i8 2, ptr %p
  ret void
}
