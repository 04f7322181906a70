; The same reuse is right if the branch tests an `inreg` argument, which all lanes share.
; expect: proved

target triple = "amdgcn-amd-amdpal"

define amdgpu_ps i32 @src(i32 inreg noundef %n) #0 {
entry:
  %all = call i32 @llvm.read_register.i32(metadata !0) convergent
  %big = icmp ugt i32 %n, 9
  br i1 %big, label %inner, label %done
inner:
  %here = call i32 @llvm.read_register.i32(metadata !0) convergent
  %others = xor i32 %all, %here
  br label %done
done:
  %r = phi i32 [ %all, %entry ], [ %others, %inner ]
  ret i32 %r
}

define amdgpu_ps i32 @tgt(i32 inreg noundef %n) #0 {
entry:
  %all = call i32 @llvm.read_register.i32(metadata !0) convergent
  %big = icmp ugt i32 %n, 9
  br i1 %big, label %inner, label %done
inner:
  %others = xor i32 %all, %all
  br label %done
done:
  %r = phi i32 [ %all, %entry ], [ %others, %inner ]
  ret i32 %r
}

declare i32 @llvm.read_register.i32(metadata)

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" }

!0 = !{!"exec_lo"}
