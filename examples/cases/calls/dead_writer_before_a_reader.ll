; The first callee has nowhere to leave the local for the second to find.
; expect: unknown

declare void @writes(ptr) nounwind willreturn memory(argmem: write)
declare i16 @reads(ptr) nounwind willreturn memory(read)

define i16 @src(ptr %p) {
  %local = alloca [16 x i8]
  call void @writes(ptr %local)
  %r = call i16 @reads(ptr %p)
  ret i16 %r
}

define i16 @tgt(ptr %p) {
  %r = call i16 @reads(ptr %p)
  ret i16 %r
}
