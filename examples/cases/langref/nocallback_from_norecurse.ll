; LangRef Function Attributes, nocallback: a norecurse callee may still call other functions of the caller's module.
; expect: refuted
declare void @g() norecurse

define void @src() {
  call void @g()
  ret void
}

define void @tgt() {
  call void @g() nocallback
  ret void
}
