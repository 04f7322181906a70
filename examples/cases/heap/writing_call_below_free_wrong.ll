; Wrong. The callee writes memory that has been freed.
; expect: unknown
define void @src(ptr %p) {
entry:
  call void @wo(ptr %p)
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
entry:
  call void @free(ptr %p)
  call void @wo(ptr %p)
  ret void
}

declare void @wo(ptr) memory(argmem: write) nounwind willreturn
declare void @free(ptr)
