; The target goes on alike however the new call ends, but a call without effects may still be undefined.
; expect: refuted

declare void @g() memory(none)
declare i32 @personality(...)

define void @src() personality ptr @personality {
  br label %loop
loop:
  br label %loop
}

define void @tgt() personality ptr @personality {
  invoke void @g() to label %loop unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } cleanup
  br label %loop
loop:
  br label %loop
}
