; Right. A thread's id is less than the size of its block.
; expect: proved
target triple = "nvptx64-nvidia-cuda"

define i1 @src() {
  %a = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %b = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %c = icmp ult i32 %a, %b
  ret i1 %c
}

define i1 @tgt() {
  ret i1 true
}
