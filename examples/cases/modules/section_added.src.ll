; A variable in `.init_array` runs without being named.
; expect: unsupported

declare void @start()

define void @f() {
  ret void
}
