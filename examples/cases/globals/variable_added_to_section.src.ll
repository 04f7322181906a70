; The loader runs what is in `.init_array`.
; expect: unsupported
; reason: new definition
define void @f() {
  ret void
}
