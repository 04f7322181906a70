%pair = type { %list, ptr addrspace(1) }
%list = type { ptr, ptr, ptr }

@g = global i32 0
@bytes = global ptr @g
@folded = global i64 zext (i1 icmp eq (ptr @g, ptr null) to i64)

declare void @llvm.memcpy.p0.p0.i64(ptr captures(none), ptr captures(none), i64, i1) memory(argmem: readwrite)

declare void @llvm.lifetime.start.p0(i64, ptr)

declare i8 @llvm.vector.reduce.add.v2i8(<2 x i8>)

declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)

declare void @look(ptr byval(%pair)) memory(argmem: read, inaccessiblemem: read)

define i8 @f(ptr %p, <2 x i8> %v) "null-pointer-is-valid"="true" {
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %p, ptr align 2 %p, i64 4, i1 false)
  call void @llvm.lifetime.start.p0(i64 1, ptr %p)
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 false, i1 false)
  %sum = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %v)
  store i8 %sum, ptr %p, !tbaa !{!0, !0, i64 0}
  %region = call token @llvm.syncregion.start()
  detach within %region, label %child, label %rest

child:
  reattach within %region, label %rest

rest:
  sync within %region, label %end

end:
  ret i8 %sum
}

declare token @llvm.syncregion.start()

!0 = !{!"char", !1}
!1 = !{!"root"}
