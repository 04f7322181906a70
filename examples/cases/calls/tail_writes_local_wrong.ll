; Wrong. A tail call must keep off its caller's stack.
; expect: unknown
define void @src() {
entry:
  %a = alloca i32
  call void @wo(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  tail call void @wo(ptr %a)
  ret void
}

declare void @wo(ptr) memory(argmem: write) nounwind willreturn
