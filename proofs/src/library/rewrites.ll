; Rewrites of library calls, masked accesses and variable arguments. A name that ends in `_wrong` must be refuted, one
; that ends in `_unsure` must be neither proved nor refuted, and every other must be proved.

@hello = constant [7 x i8] c"hello\0A\00"
@hello.bare = constant [6 x i8] c"hello\00"
@empty = constant [1 x i8] zeroinitializer
@as.string = constant [3 x i8] c"%s\00"
@as.line = constant [4 x i8] c"%s\0A\00"

declare i64 @strlen(ptr)
declare ptr @strchr(ptr, i32)
declare ptr @strrchr(ptr, i32)
declare ptr @memchr(ptr, i32, i64)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @stpcpy(ptr, ptr)
declare ptr @strncpy(ptr, ptr, i64)
declare ptr @__memset_chk(ptr, i32, i64, i64)
declare i32 @printf(ptr, ...)
declare i32 @sprintf(ptr, ptr, ...)
declare i32 @puts(ptr)
declare i32 @fputc(i32, ptr)
declare i32 @fputs(ptr, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
declare double @sqrt(double)
declare double @pow(double, double)

define i1 @src_length_is_zero(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}
define i1 @tgt_length_is_zero(ptr %p) {
  %c = load i8, ptr %p
  %r = icmp eq i8 %c, 0
  ret i1 %r
}

define i1 @src_length_is_zero_wrong(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = icmp eq i64 %n, 1
  ret i1 %r
}
define i1 @tgt_length_is_zero_wrong(ptr %p) {
  %c = load i8, ptr %p
  %r = icmp eq i8 %c, 0
  ret i1 %r
}

define i64 @src_length_of_literal() {
  %n = call i64 @strlen(ptr @hello)
  ret i64 %n
}
define i64 @tgt_length_of_literal() {
  ret i64 6
}

define i64 @src_length_of_literal_wrong() {
  %n = call i64 @strlen(ptr @hello)
  ret i64 %n
}
define i64 @tgt_length_of_literal_wrong() {
  ret i64 7
}

define i64 @src_length_of_literal_nobuiltin_wrong() {
  %n = call i64 @strlen(ptr @hello) nobuiltin
  ret i64 %n
}
define i64 @tgt_length_of_literal_nobuiltin_wrong() {
  ret i64 6
}

define i64 @src_length_twice(ptr %p, ptr %q) {
  %a = call i64 @strlen(ptr %p)
  %v = load i8, ptr %q
  %b = call i64 @strlen(ptr %p)
  ret i64 %b
}
define i64 @tgt_length_twice(ptr %p, ptr %q) {
  %a = call i64 @strlen(ptr %p)
  ret i64 %a
}

define i64 @src_length_twice_wrong(ptr %p, ptr %q) {
  %a = call i64 @strlen(ptr %p)
  store i8 0, ptr %q
  %b = call i64 @strlen(ptr %p)
  ret i64 %b
}
define i64 @tgt_length_twice_wrong(ptr %p, ptr %q) {
  %a = call i64 @strlen(ptr %p)
  ret i64 %a
}

define i1 @src_long_string_unsure(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = icmp eq i64 %n, 100000
  ret i1 %r
}
define i1 @tgt_long_string_unsure(ptr %p) {
  ret i1 false
}

define ptr @src_find_terminator(ptr %p) {
  %r = call ptr @strchr(ptr %p, i32 0)
  ret ptr %r
}
define ptr @tgt_find_terminator(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = getelementptr inbounds i8, ptr %p, i64 %n
  ret ptr %r
}

define ptr @src_find_terminator_wrong(ptr %p) {
  %r = call ptr @strchr(ptr %p, i32 1)
  ret ptr %r
}
define ptr @tgt_find_terminator_wrong(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = getelementptr inbounds i8, ptr %p, i64 %n
  ret ptr %r
}

define ptr @src_find_in_literal(i32 %c) {
  %r = call ptr @strchr(ptr @hello, i32 %c)
  ret ptr %r
}
define ptr @tgt_find_in_literal(i32 %c) {
  %r = call ptr @memchr(ptr @hello, i32 %c, i64 7)
  ret ptr %r
}

define ptr @src_find_in_literal_wrong(i32 %c) {
  %r = call ptr @strchr(ptr @hello, i32 %c)
  ret ptr %r
}
define ptr @tgt_find_in_literal_wrong(i32 %c) {
  %r = call ptr @memchr(ptr @hello, i32 %c, i64 6)
  ret ptr %r
}

define ptr @src_find_last() {
  %r = call ptr @strrchr(ptr @hello, i32 108)
  ret ptr %r
}
define ptr @tgt_find_last() {
  ret ptr getelementptr (i8, ptr @hello, i64 3)
}

define ptr @src_find_last_wrong() {
  %r = call ptr @strrchr(ptr @hello, i32 108)
  ret ptr %r
}
define ptr @tgt_find_last_wrong() {
  ret ptr getelementptr (i8, ptr @hello, i64 2)
}

define i32 @src_compare_with_empty(ptr %p) {
  %r = call i32 @strcmp(ptr %p, ptr @empty)
  ret i32 %r
}
define i32 @tgt_compare_with_empty(ptr %p) {
  %c = load i8, ptr %p
  %r = zext i8 %c to i32
  ret i32 %r
}

define i32 @src_compare_with_empty_wrong(ptr %p) {
  %r = call i32 @strcmp(ptr %p, ptr @empty)
  ret i32 %r
}
define i32 @tgt_compare_with_empty_wrong(ptr %p) {
  %c = load i8, ptr %p
  %r = sext i8 %c to i32
  ret i32 %r
}

define i1 @src_compare_as_integers_unsure(ptr %p, ptr %q) {
  %d = call i32 @memcmp(ptr %p, ptr %q, i64 2)
  %r = icmp eq i32 %d, 0
  ret i1 %r
}
define i1 @tgt_compare_as_integers_unsure(ptr %p, ptr %q) {
  %a = load i16, ptr %p, align 1
  %b = load i16, ptr %q, align 1
  %r = icmp eq i16 %a, %b
  ret i1 %r
}

define i1 @src_compare_as_integers_wrong(ptr %p, ptr %q) {
  %d = call i32 @memcmp(ptr %p, ptr %q, i64 3)
  %r = icmp eq i32 %d, 0
  ret i1 %r
}
define i1 @tgt_compare_as_integers_wrong(ptr %p, ptr %q) {
  %a = load i16, ptr %p, align 1
  %b = load i16, ptr %q, align 1
  %r = icmp eq i16 %a, %b
  ret i1 %r
}

define ptr @src_copy_literal(ptr %p) {
  %r = call ptr @strcpy(ptr %p, ptr @hello)
  ret ptr %r
}
define ptr @tgt_copy_literal(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @hello, i64 7, i1 false)
  ret ptr %p
}

define ptr @src_copy_literal_wrong(ptr %p) {
  %r = call ptr @strcpy(ptr %p, ptr @hello)
  ret ptr %r
}
define ptr @tgt_copy_literal_wrong(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @hello, i64 6, i1 false)
  ret ptr %p
}

define void @src_copy_unused_end(ptr %p, ptr %q) {
  %r = call ptr @stpcpy(ptr %p, ptr %q)
  ret void
}
define void @tgt_copy_unused_end(ptr %p, ptr %q) {
  %r = call ptr @strcpy(ptr %p, ptr %q)
  ret void
}

define void @src_pad(ptr %p) {
  %r = call ptr @strncpy(ptr %p, ptr @empty, i64 4)
  ret void
}
define void @tgt_pad(ptr %p) {
  store i32 0, ptr %p, align 1
  ret void
}

define void @src_pad_wrong(ptr %p) {
  %r = call ptr @strncpy(ptr %p, ptr @empty, i64 4)
  ret void
}
define void @tgt_pad_wrong(ptr %p) {
  store i8 0, ptr %p, align 1
  ret void
}

define void @src_checked_fill(ptr %p) {
  %r = call ptr @__memset_chk(ptr %p, i32 0, i64 4, i64 8)
  ret void
}
define void @tgt_checked_fill(ptr %p) {
  store i32 0, ptr %p, align 1
  ret void
}

define void @src_checked_fill_wrong(ptr %p) {
  %r = call ptr @__memset_chk(ptr %p, i32 0, i64 4, i64 3)
  ret void
}
define void @tgt_checked_fill_wrong(ptr %p) {
  store i32 0, ptr %p, align 1
  ret void
}

define void @src_print_literal() {
  %r = call i32 (ptr, ...) @printf(ptr @hello)
  ret void
}
define void @tgt_print_literal() {
  %r = call i32 @puts(ptr @hello.bare)
  ret void
}

define void @src_print_literal_wrong() {
  %r = call i32 (ptr, ...) @printf(ptr @hello)
  ret void
}
define void @tgt_print_literal_wrong() {
  %r = call i32 @puts(ptr @hello)
  ret void
}

define void @src_print_line(ptr %p) {
  %r = call i32 (ptr, ...) @printf(ptr @as.line, ptr %p)
  ret void
}
define void @tgt_print_line(ptr %p) {
  %r = call i32 @puts(ptr %p)
  ret void
}

define void @src_print_line_wrong(ptr %p) {
  %r = call i32 (ptr, ...) @printf(ptr @as.string, ptr %p)
  ret void
}
define void @tgt_print_line_wrong(ptr %p) {
  %r = call i32 @puts(ptr %p)
  ret void
}

define i32 @src_print_result_wrong() {
  %r = call i32 (ptr, ...) @printf(ptr @hello)
  ret i32 %r
}
define i32 @tgt_print_result_wrong() {
  %r = call i32 @puts(ptr @hello.bare)
  ret i32 %r
}

define void @src_write_literal(ptr %f) {
  %r = call i32 @fputs(ptr @hello, ptr %f)
  ret void
}
define void @tgt_write_literal(ptr %f) {
  %r = call i64 @fwrite(ptr @hello, i64 6, i64 1, ptr %f)
  ret void
}

define void @src_write_literal_wrong(ptr %f) {
  %r = call i32 @fputs(ptr @hello, ptr %f)
  ret void
}
define void @tgt_write_literal_wrong(ptr %f) {
  %r = call i64 @fwrite(ptr @hello, i64 5, i64 1, ptr %f)
  ret void
}

define i32 @src_print_to_memory(ptr %p) {
  %r = call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @hello)
  ret i32 %r
}
define i32 @tgt_print_to_memory(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @hello, i64 7, i1 false)
  ret i32 6
}

define i32 @src_print_to_memory_wrong(ptr %p) {
  %r = call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @hello)
  ret i32 %r
}
define i32 @tgt_print_to_memory_wrong(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @hello, i64 7, i1 false)
  ret i32 7
}

define double @src_square(double noundef %x) {
  %r = call double @pow(double %x, double 2.0) memory(none)
  ret double %r
}
define double @tgt_square(double noundef %x) {
  %r = fmul double %x, %x
  ret double %r
}

define double @src_square_sets_errno_unsure(double noundef %x) {
  %r = call double @pow(double %x, double 2.0)
  ret double %r
}
define double @tgt_square_sets_errno_unsure(double noundef %x) {
  %r = fmul double %x, %x
  ret double %r
}

define double @src_root_sets_errno_unsure(double noundef %x) {
  %r = call double @sqrt(double %x)
  ret double %r
}
define double @tgt_root_sets_errno_unsure(double noundef %x) {
  %r = call double @llvm.sqrt.f64(double %x)
  ret double %r
}

define float @src_drop_reassoc(float %x, float %y) {
  %r = fadd reassoc float %x, %y
  ret float %r
}
define float @tgt_drop_reassoc(float %x, float %y) {
  %r = fadd float %y, %x
  ret float %r
}

define float @src_add_reassoc_unsure(float %x, float %y) {
  %r = fadd float %x, %y
  ret float %r
}
define float @tgt_add_reassoc_unsure(float %x, float %y) {
  %r = fadd reassoc float %x, %y
  ret float %r
}

define float @src_add_zero(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt_add_zero(float %x) {
  ret float %x
}

define float @src_add_zero_wrong(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_add_zero_wrong(float %x) {
  ret float %x
}

define i8 @src_masked_load(ptr %p) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> <i1 true, i1 false>, <2 x i8> poison)
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}
define i8 @tgt_masked_load(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @src_masked_load_wrong(ptr %p) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> <i1 true, i1 false>, <2 x i8> poison)
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}
define i8 @tgt_masked_load_wrong(ptr %p) {
  %v = load <2 x i8>, ptr %p, align 1
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

define void @src_scatter(ptr %p) {
  %a = insertelement <2 x ptr> poison, ptr %p, i32 0
  %b = insertelement <2 x ptr> %a, ptr %p, i32 1
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> %b, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_scatter(ptr %p) {
  store i8 2, ptr %p
  ret void
}

define void @src_scatter_wrong(ptr %p) {
  %a = insertelement <2 x ptr> poison, ptr %p, i32 0
  %b = insertelement <2 x ptr> %a, ptr %p, i32 1
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> %b, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_scatter_wrong(ptr %p) {
  store i8 1, ptr %p
  ret void
}

define i64 @src_object_size() {
  %a = alloca i64
  %n = call i64 @llvm.objectsize.i64.p0(ptr %a, i1 false, i1 false, i1 false)
  ret i64 %n
}
define i64 @tgt_object_size() {
  ret i64 8
}

define i64 @src_object_size_wrong() {
  %a = alloca i64
  %n = call i64 @llvm.objectsize.i64.p0(ptr %a, i1 false, i1 false, i1 false)
  ret i64 %n
}
define i64 @tgt_object_size_wrong() {
  ret i64 7
}

define i32 @src_copy_list(...) {
  %a = alloca ptr
  %b = alloca ptr
  call void @llvm.va_start.p0(ptr %a)
  call void @llvm.va_copy.p0(ptr %b, ptr %a)
  %x = va_arg ptr %a, i32
  %y = va_arg ptr %b, i32
  ret i32 %y
}
define i32 @tgt_copy_list(...) {
  %a = alloca ptr
  call void @llvm.va_start.p0(ptr %a)
  %x = va_arg ptr %a, i32
  ret i32 %x
}

define i32 @src_copy_list_wrong(...) {
  %a = alloca ptr
  %b = alloca ptr
  call void @llvm.va_start.p0(ptr %a)
  call void @llvm.va_copy.p0(ptr %b, ptr %a)
  %x = va_arg ptr %a, i32
  %y = va_arg ptr %a, i32
  ret i32 %y
}
define i32 @tgt_copy_list_wrong(...) {
  %a = alloca ptr
  call void @llvm.va_start.p0(ptr %a)
  %x = va_arg ptr %a, i32
  ret i32 %x
}

define void @src_write_one_byte(ptr %p, ptr %f) {
  %r = call i64 @fwrite(ptr %p, i64 1, i64 1, ptr %f)
  ret void
}
define void @tgt_write_one_byte(ptr %p, ptr %f) {
  %c = load i8, ptr %p
  %w = sext i8 %c to i32
  %r = call i32 @fputc(i32 %w, ptr %f)
  ret void
}
