; In the source, `@g` may reach the local through its address.
; expect: unknown

declare void @g(i64)
declare void @h(i64)

define void @src(i64 noundef %x) {
  %a = alloca i8
  %i = ptrtoint ptr %a to i64
  %xp = inttoptr i64 %x to ptr
  %c = icmp eq ptr %a, %xp
  br i1 %c, label %y, label %n
y:
  call void @g(i64 %x)
  call void @h(i64 %i)
  ret void
n:
  ret void
}

define void @tgt(i64 noundef %x) {
  %a = alloca i8
  %xp = inttoptr i64 %x to ptr
  %c = icmp eq ptr %a, %xp
  br i1 %c, label %y, label %n
y:
  tail call void @g(i64 %x)
  %i = ptrtoint ptr %a to i64
  call void @h(i64 %i)
  ret void
n:
  ret void
}
