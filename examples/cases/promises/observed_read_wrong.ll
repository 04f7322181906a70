; A read that `memory` rules out gives poison at best.
; expect: refuted

@g = global i8 0

define i8 @src() nounwind {
  %v = load i8, ptr @g
  ret i8 %v
}

define i8 @tgt() memory(argmem: read) {
  %v = load i8, ptr @g
  ret i8 %v
}
