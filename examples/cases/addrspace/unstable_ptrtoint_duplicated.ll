; LangRef Unstable pointer representation: the optimizer may not insert new casts, and ptrtoint(v) - ptrtoint(v) need
; not be 0.
; expect: refuted
target datalayout = "e-ni:1"
declare void @gc()

define i64 @src(ptr addrspace(1) noundef %p) {
  %i = ptrtoint ptr addrspace(1) %p to i64
  call void @gc()
  %d = sub i64 %i, %i
  ret i64 %d
}

define i64 @tgt(ptr addrspace(1) noundef %p) {
  %i = ptrtoint ptr addrspace(1) %p to i64
  call void @gc()
  %j = ptrtoint ptr addrspace(1) %p to i64
  %d = sub i64 %i, %j
  ret i64 %d
}
