; The spellings of LLVM 8 to 16, and Tapir.
%list = type { %list*, void (%list)*, [2 x %pair]* }
%pair = type { %list, i8 addrspace(1)* }

@g = global i32 0
@bytes = global i8* bitcast (i32* @g to i8*)
@folded = global i64 zext (i1 icmp eq (i32* @g, i32* null) to i64)

declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture, i8* nocapture, i64, i32, i1) argmemonly
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare i8 @llvm.experimental.vector.reduce.add.i8.v2i8(<2 x i8>)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @look(%pair* byval) readonly #0

define i8 @f(i8* %p, <2 x i8> %v) "null-pointer-is-valid"="true" {
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %p, i8* %p, i64 4, i32 2, i1 false)
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %p)
  call void @llvm.dbg.value(metadata i8* %p, metadata !{}, metadata !DIExpression())
  %size = call i64 @llvm.objectsize.i64.p0i8(i8* %p, i1 true)
  %sum = call i8 @llvm.experimental.vector.reduce.add.i8.v2i8(<2 x i8> %v)
  store i8 %sum, i8* %p, !tbaa !0
  %region = call token @llvm.syncregion.start()
  detach within %region, label %child, label %rest
child:
  reattach within %region, label %rest
rest:
  sync within %region, label %end
end:
  ret i8 %sum
}

attributes #0 = { inaccessiblemem_or_argmemonly }

!0 = !{!"char", !1}
!1 = !{!"root"}
