; expect: unknown
; flags: --no-shortcuts
; reason: just past a local
; The address just past %slot may also be the start of the caller's memory, which either side may read.
declare void @use(ptr)

define i8 @src(i64 noundef %n) {
  %slot = alloca i32
  %p = inttoptr i64 %n to ptr
  %before = load i8, ptr %p
  call void @use(ptr %slot)
  %after = load i8, ptr %p
  ret i8 %after
}

define i8 @tgt(i64 noundef %n) {
  %slot = alloca i32
  call void @use(ptr %slot)
  %p = inttoptr i64 %n to ptr
  %after = load i8, ptr %p
  ret i8 %after
}
