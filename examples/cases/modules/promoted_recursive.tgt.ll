declare void @emit(i32) nofree nosync memory(inaccessiblemem: readwrite)

define internal void @show(i32 %v, ptr noundef %q, i1 noundef %again) {
entry:
  call void @emit(i32 %v)
  br i1 %again, label %more, label %done
more:
  %w = load i32, ptr %q, align 4
  call void @show(i32 %w, ptr %q, i1 false)
  br label %done
done:
  ret void
}

define void @f(ptr noundef %p, ptr noundef %q) {
  %w = load i32, ptr %p, align 4
  call void @show(i32 %w, ptr %q, i1 true)
  ret void
}
