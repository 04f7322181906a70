; A store to a constant is undefined, even of the value that is there.
; expect: refuted
; flags: --single-threaded

@seven = constant i8 7

define void @src() {
  ret void
}

define void @tgt() {
  store i8 7, ptr @seven
  ret void
}
