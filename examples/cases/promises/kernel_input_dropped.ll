; The attribute says that the function never reads the input that it reads.
; expect: unsupported

define i32 @src() {
  %r = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %r
}

define i32 @tgt() "amdgpu-no-workitem-id-y" {
  %r = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %r
}

target triple = "amdgcn-amd-amdhsa"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-A5-G1"
