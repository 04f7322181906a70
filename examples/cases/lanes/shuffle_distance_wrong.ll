; expect: refuted
; Only on a whole warp does every shuffle read a lane that takes part.
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @src(ptr noundef %in, ptr noundef %out) convergent {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %in, i32 %t
  %v0 = load i32, ptr %p
  %s0 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v0, i32 16, i32 31)
  %v1 = add i32 %v0, %s0
  %s1 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v1, i32 8, i32 31)
  %v2 = add i32 %v1, %s1
  %s2 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v2, i32 4, i32 31)
  %v3 = add i32 %v2, %s2
  %s3 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v3, i32 2, i32 31)
  %v4 = add i32 %v3, %s3
  %s4 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v4, i32 1, i32 31)
  %v5 = add i32 %v4, %s4
  %z = icmp eq i32 %t, 0
  br i1 %z, label %w, label %e
w:
  store i32 %v5, ptr %out
  br label %e
e:
  ret void
}
define ptx_kernel void @tgt(ptr noundef %in, ptr noundef %out) convergent {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %in, i32 %t
  %v0 = load i32, ptr %p
  %s0 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v0, i32 15, i32 31)
  %v1 = add i32 %v0, %s0
  %s1 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v1, i32 8, i32 31)
  %v2 = add i32 %v1, %s1
  %s2 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v2, i32 4, i32 31)
  %v3 = add i32 %v2, %s2
  %s3 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v3, i32 2, i32 31)
  %v4 = add i32 %v3, %s3
  %s4 = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v4, i32 1, i32 31)
  %v5 = add i32 %v4, %s4
  %z = icmp eq i32 %t, 0
  br i1 %z, label %w, label %e
w:
  store i32 %v5, ptr %out
  br label %e
e:
  ret void
}
