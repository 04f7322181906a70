; The flag makes null poison.
; expect: refuted
target triple = "nvptx64"
define ptr addrspace(1) @src(ptr %p) {
  %r = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}
define ptr addrspace(1) @tgt(ptr %p) {
  %r = addrspacecast nonnull ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}
