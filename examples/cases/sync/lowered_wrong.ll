; Once lowered, the sync is a call. It is declared to touch no memory, so GVN hoists the load; the flag says what
; was meant.
; expect: refuted
; flags: --sync-fn __cilkrts_sync

@left = external global i32, align 4

declare void @child(ptr)
declare void @spawn(ptr, ptr) nounwind
declare void @__cilkrts_sync() nounwind nosync memory(none)

define i32 @src(i32 noundef %x) {
  store i32 %x, ptr @left, align 4
  call void @spawn(ptr @child, ptr @left)
  call void @__cilkrts_sync()
  %v = load i32, ptr @left, align 4
  ret i32 %v
}

define i32 @tgt(i32 noundef %x) {
  store i32 %x, ptr @left, align 4
  call void @spawn(ptr @child, ptr @left)
  %v = load i32, ptr @left, align 4
  call void @__cilkrts_sync()
  ret i32 %v
}
