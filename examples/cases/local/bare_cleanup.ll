; An invoke whose cleanup only throws on is a call, which may be marked `tail` while the stack has not escaped.
; expect: proved
; wrong: call void @g(ptr nonnull %slot) => tail call void @g(ptr nonnull %slot)
; wrong: call void @g(ptr null) => call void @g(ptr null) nounwind
; wrong in src: resume => call void @g(ptr null)\n  resume
define void @src() personality ptr @personality {
entry:
  %slot = alloca i32
  invoke void @g(ptr null) to label %done unwind label %pad
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
done:
  call void @g(ptr %slot)
  ret void
}

define void @tgt() personality ptr @personality {
  %slot = alloca i32
  tail call void @g(ptr null)
  call void @g(ptr nonnull %slot)
  ret void
}

declare void @g(ptr)
declare i32 @personality(...)
