; The attribute says which function is called.
; expect: unsupported
; reason: wasm-import-name
declare void @g() "wasm-import-name"="a"

define void @f() {
  call void @g()
  ret void
}
