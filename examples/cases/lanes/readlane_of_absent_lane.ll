; Lane 3 need not be active, and `readlane` then gives poison, not the constant.
; expect: refuted

target triple = "amdgcn-amd-amdpal"

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" }

define i32 @src() #0 {
  ret i32 5
}

define i32 @tgt() #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 5, i32 3)
  ret i32 %r
}
