; A callee that unwinds need not have written, and the function returns all the same.
; expect: unknown

declare void @fill(ptr)
declare i32 @personality(...)

define void @src(ptr %p) personality ptr @personality {
  invoke void @fill(ptr initializes((0, 2)) captures(none) %p) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}

define void @tgt(ptr initializes((0, 2)) %p) personality ptr @personality {
  invoke void @fill(ptr initializes((0, 2)) captures(none) %p) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}
