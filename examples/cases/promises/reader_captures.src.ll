; A callee that writes nothing and returns nothing cannot keep the pointer.
; expect: unknown
target datalayout = "e-i64:64-n8:16:32:64"

define <2 x i33> @f(ptr noundef %other) {
entry:
  call void @escape(ptr %other) nofree nosync memory(read)
  ret <2 x i33> zeroinitializer
}

declare void @escape(ptr)
