; Wrong. The first call may write what the second gets a copy of.
; expect: unknown
@g = global i32 0
declare void @f(ptr byval(i32)) memory(write, argmem: read)
define void @src() {
  call void @f(ptr byval(i32) @g)
  call void @f(ptr byval(i32) @g)
  ret void
}

define void @tgt() {
  call void @f(ptr byval(i32) @g)
  ret void
}
