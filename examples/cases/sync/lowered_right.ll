; With a true declaration GVN keeps one load after the sync, and only merges the second into it.
; expect: proved
; flags: --sync-fn __cilkrts_sync

@left = external global i32, align 4

declare void @child(ptr)
declare void @spawn(ptr, ptr) nounwind
declare void @__cilkrts_sync() nounwind

define i32 @src(i32 noundef %x) {
  store i32 %x, ptr @left, align 4
  call void @spawn(ptr @child, ptr @left)
  call void @__cilkrts_sync()
  %v = load i32, ptr @left, align 4
  %w = load i32, ptr @left, align 4
  %sum = add i32 %v, %w
  ret i32 %sum
}

define i32 @tgt(i32 noundef %x) {
  store i32 %x, ptr @left, align 4
  call void @spawn(ptr @child, ptr @left)
  call void @__cilkrts_sync()
  %v = load i32, ptr @left, align 4
  %sum = shl i32 %v, 1
  ret i32 %sum
}
