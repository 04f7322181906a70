; AMDGPU has no C library.
; expect: refuted
target triple = "amdgcn-amd-amdhsa"
declare i32 @abs(i32)

define i32 @src() {
  %r = call i32 @abs(i32 -8)
  ret i32 %r
}

define i32 @tgt() {
  ret i32 8
}
