; `vscale` need not be 1.
; expect: unsupported

@e = global i32 0
@llvm.global_ctors = appending global [1 x {i32,ptr,ptr}] [{i32,ptr,ptr} {i32 1, ptr @i, ptr null}]

define internal void @i() {
  %z = call i32 @llvm.vscale.i32()
  store i32 %z, ptr @e
  ret void
}

define void @other() {
  ret void
}
