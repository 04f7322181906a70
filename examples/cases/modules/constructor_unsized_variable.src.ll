; The constructor writes a variable whose size the module does not know.
; expect: refuted

@e = external global [0 x i32]
@llvm.global_ctors = appending global [1 x {i32,ptr,ptr}] [{i32,ptr,ptr} {i32 1, ptr @i, ptr null}]

define internal void @i() {
  store i32 5, ptr @e
  ret void
}

define i32 @f() {
  %v = load i32, ptr @e
  ret i32 %v
}

define void @other() {
  ret void
}
