; Right. These are `new` and `delete`.
; expect: unknown
target triple = "x86_64-pc-windows-msvc"

declare ptr @"??2@YAPEAX_K@Z"(i64) nobuiltin allocsize(0)
declare void @"??3@YAXPEAX@Z"(ptr) nobuiltin nounwind

define void @src() {
  %p = call ptr @"??2@YAPEAX_K@Z"(i64 4) builtin
  call void @"??3@YAXPEAX@Z"(ptr %p) builtin
  ret void
}

define void @tgt() {
  ret void
}
