; The constructor reads its operand as zero.
; expect: unsupported

@e = global float 0.0
@llvm.global_ctors = appending global [1 x {i32,ptr,ptr}] [{i32,ptr,ptr} {i32 1, ptr @i, ptr null}]

define internal void @i() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %z = fadd float 0x37A16C2000000000, 0.0
  store float %z, ptr @e
  ret void
}

define void @other() {
  ret void
}
