; That the callee then keeps no pointer is no promise of its own.
; expect: proved

declare void @look(ptr) memory(read)

define void @src(ptr %p) nounwind {
  call void @look(ptr %p)
  ret void
}

define void @tgt(ptr %p) nounwind {
  call void @look(ptr %p) nounwind
  ret void
}
