; Each thread now has a variable of its own.
; expect: unsupported
; reason: define differently

@g = global i32 1

define i32 @get() {
  %v = load i32, ptr @g
  ret i32 %v
}
