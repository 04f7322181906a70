; Two bytes that can be read do not wrap around the end of a 16-bit space.
; expect: proved

target datalayout = "p1:16:16"

define ptr addrspace(1) @src(ptr addrspace(1) noundef %p) {
  %v = load i16, ptr addrspace(1) %p, align 1
  %q = getelementptr i8, ptr addrspace(1) %p, i16 1
  ret ptr addrspace(1) %q
}

define ptr addrspace(1) @tgt(ptr addrspace(1) noundef %p) {
  %q = getelementptr inbounds i8, ptr addrspace(1) %p, i16 1
  ret ptr addrspace(1) %q
}
