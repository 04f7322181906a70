; Each load is the last thing on its edge, so it sees the same memory as the load after the phi.
; expect: proved

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_func i32 @src(i1 noundef %c, ptr addrspace(1) noundef align 4 dereferenceable(4) %buf, ptr addrspace(3) noundef align 4 dereferenceable(4) %tile, i32 noundef %x) {
entry:
  br i1 %c, label %far, label %near

far:
  %bg = addrspacecast ptr addrspace(1) %buf to ptr addrspace(4)
  br label %join

near:
  %tg = addrspacecast ptr addrspace(3) %tile to ptr addrspace(4)
  store i32 %x, ptr addrspace(4) %tg
  br label %join

join:
  %p = phi ptr addrspace(4) [ %bg, %far ], [ %tg, %near ]
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}

define spir_func i32 @tgt(i1 noundef %c, ptr addrspace(1) noundef align 4 dereferenceable(4) %buf, ptr addrspace(3) noundef align 4 dereferenceable(4) %tile, i32 noundef %x) {
entry:
  br i1 %c, label %far, label %near

far:
  %bg = addrspacecast ptr addrspace(1) %buf to ptr addrspace(4)
  %v1 = load i32, ptr addrspace(1) %buf
  br label %join

near:
  %tg = addrspacecast ptr addrspace(3) %tile to ptr addrspace(4)
  store i32 %x, ptr addrspace(4) %tg
  %v3 = load i32, ptr addrspace(3) %tile
  br label %join

join:
  %v = phi i32 [ %v1, %far ], [ %v3, %near ]
  ret i32 %v
}
