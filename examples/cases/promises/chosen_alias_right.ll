; Right. Where the pointers are equal, the source may choose to break its `noalias`.
; expect: proved
define i1 @src(ptr noalias noundef %p, ptr noundef %q) {
  %any = freeze i1 poison
  %to = select i1 %any, ptr %q, ptr %p
  store i8 0, ptr %p
  %byte = load i8, ptr %to
  %same = icmp eq ptr %p, %q
  ret i1 %same
}

define i1 @tgt(ptr noalias noundef %p, ptr noundef %q) {
  store i8 0, ptr %p
  ret i1 false
}
