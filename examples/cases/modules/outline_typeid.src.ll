; Each function numbers the types in its own table.
; expect: unsupported
; reason: depends on the frame

@t = external constant ptr

define i32 @f() {
  %s = call i32 @llvm.eh.typeid.for.p0(ptr @t)
  ret i32 %s
}
