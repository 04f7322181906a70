; An allocator that accesses only inaccessible memory may fill what it is about to return.
; expect: unknown

declare ptr @allocate()

define ptr @src() memory(inaccessiblemem: readwrite) {
  %p = call ptr @allocate()
  store i8 0, ptr %p
  ret ptr %p
}

define ptr @tgt() memory(inaccessiblemem: readwrite) {
  %p = call ptr @allocate()
  ret ptr %p
}
