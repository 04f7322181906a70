; LLVM prints an array of zeros in its own way.
; expect: proved

@g = global [2 x i32] [i32 0, i32 0]

define i32 @get() {
  %v = load i32, ptr @g
  ret i32 %v
}
