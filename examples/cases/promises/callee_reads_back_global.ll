; What a function may only write, it may read back, and so may its callee.
; expect: unknown
; reason: no way to do here

@g = global i8 0

declare i8 @read() memory(read) nounwind willreturn

define i8 @src() memory(write) {
  store i8 1, ptr @g
  %r = call i8 @read()
  store i8 2, ptr @g
  ret i8 %r
}

define i8 @tgt() memory(write) {
  store i8 7, ptr @g
  %r = call i8 @read()
  store i8 2, ptr @g
  ret i8 %r
}
