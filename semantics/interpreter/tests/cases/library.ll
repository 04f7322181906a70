; The C library. Poison is undefined behaviour only where a function depends on it.

@text = constant [4 x i8] c"abc\00"
@no_characters = constant [5 x i8] c"%.0s\00"
@long = constant [4 x i8] c"%ld\00"
@string = constant [3 x i8] c"%s\00"
@number = constant [3 x i8] c"%d\00"
declare ptr @memchr(ptr, i32, i64)
declare ptr @strchr(ptr, i32)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @strncmp(ptr, ptr, i64)
declare i64 @strnlen(ptr, i64)
declare i64 @strlen(ptr)
declare ptr @strncpy(ptr, ptr, i64)
declare ptr @strncat(ptr, ptr, i64)
declare i64 @fwrite(ptr, i64, i64, ptr)
declare i64 @fread(ptr, i64, i64, ptr)
declare void @qsort(ptr, i64, i64, ptr)
declare ptr @bsearch(ptr, ptr, i64, i64, ptr)
declare i32 @putchar(i32)
declare i32 @printf(ptr, ...)
declare i32 @sprintf(ptr, ptr, ...)
declare i32 @scanf(ptr, ...)
declare ptr @tmpfile()
declare i32 @fclose(ptr)
declare i32 @fgetc(ptr)
declare i32 @fputc(i32, ptr)
declare i32 @fseek(ptr, i64, i32)
declare ptr @_Znwm(i64)
declare void @_ZdlPvm(ptr, i64)
declare i32 @_setjmp(ptr)
declare void @longjmp(ptr, i32) noreturn nounwind
declare ptr @__errno_location() memory(none)

; expect: returns null.
define ptr @no_bytes_are_searched() {
  %r = call ptr @memchr(ptr poison, i32 poison, i64 0)
  ret ptr %r
}

; expect: passes poison
define ptr @one_byte_is_searched() {
  %r = call ptr @memchr(ptr @text, i32 poison, i64 1)
  ret ptr %r
}

; expect: reads through poison
define i64 @a_string_is_read() {
  %r = call i64 @strlen(ptr poison)
  ret i64 %r
}

; expect: breturns @text + 1.
define ptr @only_the_low_byte_counts() {
  %high = and i32 undef, -256
  %c = or i32 %high, 98
  call i32 @putchar(i32 %c)
  %r = call ptr @strchr(ptr @text, i32 %c)
  ret ptr %r
}

; expect: returns 0.
define i32 @counts_of_zero() {
  %p = alloca i8
  store i8 0, ptr %p
  call i32 @memcmp(ptr poison, ptr poison, i64 0)
  call i64 @strnlen(ptr poison, i64 0)
  call ptr @strncpy(ptr poison, ptr poison, i64 0)
  call ptr @strncat(ptr %p, ptr poison, i64 0)
  call i64 @fwrite(ptr poison, i64 0, i64 poison, ptr poison)
  call i64 @fread(ptr poison, i64 poison, i64 0, ptr poison)
  call void @qsort(ptr poison, i64 1, i64 poison, ptr poison)
  call ptr @bsearch(ptr poison, ptr poison, i64 0, i64 poison, ptr poison)
  call i32 (ptr, ...) @printf(ptr @no_characters, ptr poison)
  %r = call i32 @strncmp(ptr poison, ptr undef, i64 0)
  ret i32 %r
}

; expect: passes `i32` where its format asks for `i64`
define void @too_narrow_for_the_format() {
  call i32 (ptr, ...) @printf(ptr @long, i32 -5)
  ret void
}

; expect: prints a string over itself
define void @printed_over_itself() {
  %p = alloca i32
  store i32 97, ptr %p
  call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @string, ptr %p)
  ret void
}

; expect: returns 12.
define i32 @scanned() {
  %p = alloca i32
  call i32 (ptr, ...) @scanf(ptr @number, ptr %p)
  %v = load i32, ptr %p
  ret i32 %v
}

; expect: out of bounds: 3 bytes, in an object of 2
define void @scanned_into_too_little() {
  %p = alloca i16
  call i32 (ptr, ...) @scanf(ptr @string, ptr %p)
  ret void
}

; expect: has been closed
define void @read_after_closing() {
  %f = call ptr @tmpfile()
  call i32 @fclose(ptr %f) nofree
  call i32 @fgetc(ptr %f)
  ret void
}

; expect: Exhausted(Memory)
define void @a_file_counts_as_memory() {
  %f = call ptr @tmpfile()
  call i32 @fseek(ptr %f, i64 4000000000, i32 0)
  call i32 @fputc(i32 0, ptr %f)
  ret void
}

; expect: deletes an object of 8 bytes as one of 4
define void @deleted_with_another_size() {
  %p = call ptr @_Znwm(i64 8)
  call void @_ZdlPvm(ptr %p, i64 4)
  ret void
}

define void @set_errno() memory(errnomem: write) {
  %p = call ptr @__errno_location()
  store i32 3, ptr %p
  ret void
}

; expect: returns 3.
define i32 @errno_is_its_own_memory() {
  %p = call ptr @__errno_location()
  call void @set_errno()
  %v = load i32, ptr %p
  ret i32 %v
}

; expect: writes errno, against `memory(...)`
define void @errno_is_ruled_out() {
  call ptr @__errno_location()
  call void @set_errno() memory(readwrite, errnomem: none)
  ret void
}

define void @jump(ptr noalias %buffer) nounwind norecurse {
  call void @longjmp(ptr %buffer, i32 0)
  unreachable
}

; expect: returns { 1, 5, poison, 7 }.
define { i32, i8, i8, i8 } @locals_after_a_jump() {
  %buffer = alloca [200 x i8]
  %unchanged = alloca i8
  %changed = alloca i8
  %volatile = alloca i8
  store i8 5, ptr %unchanged
  %r = call i32 @_setjmp(ptr %buffer) returns_twice
  %first = icmp eq i32 %r, 0
  br i1 %first, label %go, label %back
go:
  store i8 6, ptr %changed
  store volatile i8 7, ptr %volatile
  call void @jump(ptr %buffer)
  unreachable
back:
  %a = load i8, ptr %unchanged
  %b = load i8, ptr %changed
  %c = load volatile i8, ptr %volatile
  %s0 = insertvalue { i32, i8, i8, i8 } poison, i32 %r, 0
  %s1 = insertvalue { i32, i8, i8, i8 } %s0, i8 %a, 1
  %s2 = insertvalue { i32, i8, i8, i8 } %s1, i8 %b, 2
  %s3 = insertvalue { i32, i8, i8, i8 } %s2, i8 %c, 3
  ret { i32, i8, i8, i8 } %s3
}

define void @mark(ptr %buffer) {
  call i32 @_setjmp(ptr %buffer) returns_twice
  ret void
}

; expect: no `setjmp` of a function that is still running
define void @jump_into_a_finished_call() {
  %buffer = alloca [200 x i8]
  call void @mark(ptr %buffer)
  call void @jump(ptr %buffer)
  ret void
}
