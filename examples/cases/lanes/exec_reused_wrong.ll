; EarlyCSE reuses a read of `exec_lo` in another block, where fewer lanes are active.
; expect: refuted
; reason: runs on lanes {0, 1} in the target

target triple = "amdgcn-amd-amdpal"

define i32 @src(i32 noundef %n) #0 {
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

define i32 @tgt(i32 noundef %n) #0 {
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
