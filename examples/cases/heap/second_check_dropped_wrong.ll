; The source is defined whichever allocation fails.
; expect: refuted

declare ptr @malloc(i64)
declare void @keep(ptr, ptr)

define void @src() {
entry:
  %a = call ptr @malloc(i64 1)
  %no_a = icmp eq ptr %a, null
  br i1 %no_a, label %done, label %second
second:
  %b = call ptr @malloc(i64 1)
  %no_b = icmp eq ptr %b, null
  br i1 %no_b, label %done, label %fill
fill:
  store i8 0, ptr %b
  call void @keep(ptr %a, ptr %b)
  br label %done
done:
  ret void
}

define void @tgt() {
entry:
  %a = call ptr @malloc(i64 1)
  %no_a = icmp eq ptr %a, null
  br i1 %no_a, label %done, label %second
second:
  %b = call ptr @malloc(i64 1)
  br label %fill
fill:
  store i8 0, ptr %b
  call void @keep(ptr %a, ptr %b)
  br label %done
done:
  ret void
}
