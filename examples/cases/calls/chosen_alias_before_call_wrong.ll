; Wrong. The source could break its `noalias`, but only by passing true to a call that then need not return.
; expect: unknown
; reason: choices
declare void @use(i1) nounwind memory(inaccessiblemem: readwrite)

define i1 @src(ptr noalias noundef %p, ptr noundef %q) {
  %any = freeze i1 poison
  call void @use(i1 %any)
  %to = select i1 %any, ptr %q, ptr %p
  store i8 0, ptr %p
  %byte = load i8, ptr %to
  %same = icmp eq ptr %p, %q
  ret i1 %same
}

define i1 @tgt(ptr noalias noundef %p, ptr noundef %q) {
  call void @use(i1 false)
  store i8 0, ptr %p
  ret i1 false
}
