; The node is published before it is filled.
; expect: refuted

@head = external global ptr, align 8
declare noalias ptr @malloc(i64)

define i32 @src(i32 noundef %v) {
  %n = call ptr @malloc(i64 4)
  %null = icmp eq ptr %n, null
  br i1 %null, label %out, label %fill
fill:
  store i32 %v, ptr %n, align 4
  store atomic ptr %n, ptr @head release, align 8
  br label %out
out:
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
  %n = call ptr @malloc(i64 4)
  %null = icmp eq ptr %n, null
  br i1 %null, label %out, label %fill
fill:
  store atomic ptr %n, ptr @head release, align 8
  store i32 %v, ptr %n, align 4
  br label %out
out:
  ret i32 0
}
