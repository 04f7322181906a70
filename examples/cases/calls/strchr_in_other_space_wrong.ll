; Wrong. With this prototype `strchr` is any function.
; expect: refuted
target datalayout = "p1:32:32"

define ptr @src(ptr addrspace(1) %p) {
  %r = call ptr @strchr(ptr addrspace(1) %p, i32 1)
  ret ptr %r
}

define ptr @tgt(ptr addrspace(1) %p) {
  %r = call ptr @strchr(ptr addrspace(1) %p, i32 257)
  ret ptr %r
}

declare ptr @strchr(ptr addrspace(1), i32)
