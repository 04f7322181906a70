; The function no longer takes part in garbage collection.
; expect: unsupported

define void @src() gc "shadow-stack" {
  call void @f()
  ret void
}

define void @tgt() {
  call void @f()
  ret void
}

declare void @f()
