; Right. A block's id is less than the size of the grid.
; expect: proved
target triple = "nvptx64-nvidia-cuda"

define i1 @src() {
  %a = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %b = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %c = icmp ult i32 %a, %b
  ret i1 %c
}

define i1 @tgt() {
  ret i1 true
}
