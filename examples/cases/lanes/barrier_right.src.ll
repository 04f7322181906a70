; Only address arithmetic is simplified; the store to the tile stays before the barrier and the load of the
; neighbouring slot after it.
; expect: proved

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@k.tile = internal addrspace(3) global [1024 x i32] undef, align 4

define protected amdgpu_kernel void @k(ptr addrspace(1) noalias noundef align 4 %out, i32 noundef %base) #0 {
entry:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %xor.i = xor i32 %base, %0
  %idxprom.i = zext i32 %0 to i64
  %arrayidx.i = getelementptr inbounds nuw [1024 x i32], ptr addrspace(3) @k.tile, i64 0, i64 %idxprom.i
  store i32 %xor.i, ptr addrspace(3) %arrayidx.i, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %xor1.i = xor i32 %0, 1
  %idxprom2.i = zext i32 %xor1.i to i64
  %arrayidx3.i = getelementptr inbounds nuw [1024 x i32], ptr addrspace(3) @k.tile, i64 0, i64 %idxprom2.i
  %1 = load i32, ptr addrspace(3) %arrayidx3.i, align 4
  %idxprom4.i = zext i32 %0 to i64
  %arrayidx5.i = getelementptr inbounds nuw i32, ptr addrspace(1) %out, i64 %idxprom4.i
  store i32 %1, ptr addrspace(1) %arrayidx5.i, align 4
  ret void
}

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

declare void @llvm.amdgcn.s.barrier() #2

attributes #0 = { convergent norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="false" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nocallback nofree nounwind willreturn }
