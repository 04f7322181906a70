; `instcombine` does this. The LangRef says only that a read which `memory` rules out is not observed.
; expect: unknown

@g = global i8 0

define i8 @src(ptr dereferenceable(1) noundef %p, i1 noundef %c) memory(argmem: read) {
  %q = select i1 %c, ptr %p, ptr @g
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @tgt(ptr dereferenceable(1) noundef %p, i1 noundef %c) memory(argmem: read) {
  %a = load i8, ptr %p
  %b = load i8, ptr @g
  %v = select i1 %c, i8 %a, i8 %b
  ret i8 %v
}
