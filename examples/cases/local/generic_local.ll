; A GPU's local is promoted through its generic address.
; expect: proved
; wrong: ret i32 %x => ret i32 0
target datalayout = "e-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

define i32 @src(i32 %x) {
  %a = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %a to ptr
  store i32 %x, ptr %flat
  call void @other()
  %v = load i32, ptr %flat
  ret i32 %v
}

define i32 @tgt(i32 %x) {
  call void @other()
  ret i32 %x
}

declare void @other()
