; expect: bounded
; flags: --lanes 2
; One lane adds what all of them would.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @src(ptr addrspace(1) noundef %bell, i32 noundef %len) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %live = icmp ult i32 %id, %len
  br i1 %live, label %work, label %done
work:
  %old = atomicrmw add ptr addrspace(1) %bell, i32 1 syncscope("agent") monotonic, align 4
  br label %done
done:
  ret void
}

define amdgpu_kernel void @tgt(ptr addrspace(1) noundef %bell, i32 noundef %len) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %live = icmp ult i32 %id, %len
  br i1 %live, label %work, label %done
work:
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %rank = call i32 @llvm.amdgcn.mbcnt.lo(i32 %mask, i32 0)
  %count = call i32 @llvm.ctpop.i32(i32 %mask)
  %sum = mul i32 %count, 1
  %leader = icmp eq i32 %rank, 0
  br i1 %leader, label %one, label %done
one:
  %old = atomicrmw add ptr addrspace(1) %bell, i32 %sum syncscope("agent") monotonic, align 4
  br label %done
done:
  ret void
}
attributes #0 = { convergent "target-cpu"="gfx1030" "target-features"="+wavefrontsize32" }
