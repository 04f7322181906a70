; mode is an inreg shader argument, so all lanes reach the same call in src and the merged call has the same lanes
; and arguments.
; expect: proved

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdpal"

declare void @group_emit(i32) convergent nounwind

define amdgpu_ps void @src(i32 inreg noundef %mode, i32 noundef %x) #0 {
entry:
  %c = icmp eq i32 %mode, 0
  br i1 %c, label %zero, label %other

zero:
  call void @group_emit(i32 %x)
  br label %end

other:
  %n = sub i32 0, %x
  call void @group_emit(i32 %n)
  br label %end

end:
  ret void
}

define amdgpu_ps void @tgt(i32 inreg noundef %mode, i32 noundef %x) #0 {
entry:
  %c = icmp eq i32 %mode, 0
  br i1 %c, label %end, label %other

other:
  %n = sub i32 0, %x
  br label %end

end:
  %v = phi i32 [ %x, %entry ], [ %n, %other ]
  call void @group_emit(i32 %v)
  ret void
}

attributes #0 = { convergent nounwind "target-cpu"="gfx900" "target-features"="+wavefrontsize64" }
