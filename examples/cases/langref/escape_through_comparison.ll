; LangRef Pointer Capture: ptrtoint captures the provenance of %a, and %n is its address there, so @g may write it
; through inttoptr.
; expect: refuted
declare void @g(i64)

define i32 @src(i64 noundef %n) {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoint ptr %a to i64
  %c = icmp eq i64 %i, %n
  br i1 %c, label %t, label %e
t:
  call void @g(i64 %n)
  %v = load i32, ptr %a
  ret i32 %v
e:
  ret i32 0
}

define i32 @tgt(i64 noundef %n) {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoint ptr %a to i64
  %c = icmp eq i64 %i, %n
  br i1 %c, label %t, label %e
t:
  call void @g(i64 %n)
  %v = load i32, ptr %a
  ret i32 1
e:
  ret i32 0
}
