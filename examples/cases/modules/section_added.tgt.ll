@entry = internal constant ptr @start, section ".init_array"
@llvm.used = appending global [1 x ptr] [ptr @entry], section "llvm.metadata"

declare void @start()

define void @f() {
  ret void
}
