declare void @g() "wasm-import-name"="b"

define void @f() {
  call void @g()
  ret void
}
