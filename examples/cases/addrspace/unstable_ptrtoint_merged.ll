; Two casts may give one value.
; expect: proved
target datalayout = "e-pu1:64:64"

define i64 @src(ptr addrspace(1) noundef %p) {
  %i = ptrtoint ptr addrspace(1) %p to i64
  %j = ptrtoint ptr addrspace(1) %p to i64
  %d = sub i64 %i, %j
  ret i64 %d
}

define i64 @tgt(ptr addrspace(1) noundef %p) {
  ret i64 0
}
