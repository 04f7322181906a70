; The source stores both lanes or neither, since its mask comes from one use of undef.
; expect: refuted

define void @src(ptr noundef %p) {
  %a = insertelement <2 x i1> poison, i1 undef, i32 0
  %m = shufflevector <2 x i1> %a, <2 x i1> poison, <2 x i32> zeroinitializer
  call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %p, <2 x i1> %m)
  ret void
}

define void @tgt(ptr noundef %p) {
  %a = insertelement <2 x i1> poison, i1 undef, i32 0
  %m = insertelement <2 x i1> %a, i1 undef, i32 1
  call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %p, <2 x i1> %m)
  ret void
}

declare void @llvm.masked.store.v2i8.p0(<2 x i8>, ptr, <2 x i1>)
