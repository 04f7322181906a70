; Wrong. The declaration says more than the call does.
; expect: unknown
; reason: initializes
define void @f(ptr %p) {
  call void @g(ptr initializes((0, 1)) %p)
  ret void
}

declare void @g(ptr)
