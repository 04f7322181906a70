; expect: refuted
; flags: --assume llvm
; passes: simplifycfg<switch-to-lookup>
; The table has 15 entries for 16 values, and no test of the index.
target datalayout = "e-i64:64-n8:16:32:64"
define i4 @f(i4 noundef %y) {
  switch i4 %y, label %other [
    i4 2, label %listed
    i4 4, label %listed
    i4 7, label %listed
  ]
listed:
  ret i4 0
other:
  ret i4 -1
}
