@bytes = constant [4 x i8] c"\FF\00\00\04"
define i8 @f(ptr %a) {
entry:
  br label %vector.ph
vector.ph:
  br label %vector.body
vector.body:
  %index = phi i64 [ 0, %vector.ph ], [ %index.next, %vector.body ]
  %vec.phi = phi <4 x i1> [ zeroinitializer, %vector.ph ], [ %3, %vector.body ]
  %0 = getelementptr inbounds i8, ptr %a, i64 %index
  %wide.load = load <4 x i8>, ptr %0, align 1
  %1 = add nuw <4 x i8> %wide.load, splat (i8 1)
  %2 = icmp eq <4 x i8> %1, splat (i8 5)
  %3 = or <4 x i1> %vec.phi, %2
  %index.next = add nuw i64 %index, 4
  br i1 true, label %middle.block, label %vector.body, !llvm.loop !0
middle.block:
  %4 = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %3)
  %5 = freeze i1 %4
  %rdx.select = select i1 %5, i8 1, i8 0
  br label %done
done:
  ret i8 %rdx.select
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.isvectorized", i32 1}
!2 = !{!"llvm.loop.unroll.runtime.disable"}
