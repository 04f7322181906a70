; # Coercion
; A load may take its value from an access of another type or size. Poison belongs to single bytes in memory, but to
; the whole of an integer. The data layout here is little-endian.

target datalayout = "e"

!0 = !{}

; law byte_of_word: Take byte 1 of a stored `i32` from the stored value
; if: the shift is 8
; else: it is the byte of the other byte order
define i8 @src_byte_of_word(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_byte_of_word(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %s = lshr i32 %x, 8
  %r = trunc i32 %s to i8
  ret i8 %r
}
define i8 @src_byte_of_word_miss(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_byte_of_word_miss(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %s = lshr i32 %x, 16
  %r = trunc i32 %s to i8
  ret i8 %r
}

; law merge_constants: Two stores of constant bytes to one `i16`
; if: the first byte is the low one
; else: the bytes change places
define void @src_merge_constants(ptr align 2 %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  ret void
}
define void @tgt_merge_constants(ptr align 2 %p) {
  store i16 u0x0201, ptr %p
  ret void
}
define void @src_merge_constants_miss(ptr align 2 %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  ret void
}
define void @tgt_merge_constants_miss(ptr align 2 %p) {
  store i16 u0x0102, ptr %p
  ret void
}

; law element_of_word: `trunc` of a vector cast to an integer, to `extractelement`
; if: the element is the first
; else: it is the element of the other byte order
define i8 @src_element_of_word(<4 x i8> %v) {
  %w = bitcast <4 x i8> %v to i32
  %r = trunc i32 %w to i8
  ret i8 %r
}
define i8 @tgt_element_of_word(<4 x i8> %v) {
  %r = extractelement <4 x i8> %v, i32 0
  ret i8 %r
}
define i8 @src_element_of_word_miss(<4 x i8> %v) {
  %w = bitcast <4 x i8> %v to i32
  %r = trunc i32 %w to i8
  ret i8 %r
}
define i8 @tgt_element_of_word_miss(<4 x i8> %v) {
  %r = extractelement <4 x i8> %v, i32 3
  ret i8 %r
}

; law other_type: Take a `float` from a stored `i32`
; if: the cast is `bitcast`
; else: a conversion changes the bits
define float @src_other_type(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load float, ptr %p
  ret float %r
}
define float @tgt_other_type(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = bitcast i32 %x to float
  ret float %r
}
define float @src_other_type_miss(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load float, ptr %p
  ret float %r
}
define float @tgt_other_type_miss(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = sitofp i32 %x to float
  ret float %r
}

; law pointer_as_integer: Take an `i64` from a stored pointer, by `ptrtoint`
; if: the load starts where the store does
; else: half of the bytes are others
define i64 @src_pointer_as_integer(ptr %p, ptr noundef %x) {
  store ptr %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 0
  %r = load i64, ptr %q, align 4
  ret i64 %r
}
define i64 @tgt_pointer_as_integer(ptr %p, ptr noundef %x) {
  store ptr %x, ptr %p
  %r = ptrtoint ptr %x to i64
  ret i64 %r
}
define i64 @src_pointer_as_integer_miss(ptr %p, ptr noundef %x) {
  store ptr %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  %r = load i64, ptr %q, align 4
  ret i64 %r
}
define i64 @tgt_pointer_as_integer_miss(ptr %p, ptr noundef %x) {
  store ptr %x, ptr %p
  %r = ptrtoint ptr %x to i64
  ret i64 %r
}

; law reuse_wide_load: Take a byte from an earlier, wider load
; if: that load is not poison
; else: poison in another byte spreads
define i8 @src_reuse_wide_load(ptr %p) {
  %w = load i32, ptr %p, !noundef !0
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_reuse_wide_load(ptr %p) {
  %w = load i32, ptr %p, !noundef !0
  %r = trunc i32 %w to i8
  ret i8 %r
}
define i8 @src_reuse_wide_load_miss(ptr %p) {
  %w = load i32, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_reuse_wide_load_miss(ptr %p) {
  %w = load i32, ptr %p
  %r = trunc i32 %w to i8
  ret i8 %r
}

; law widen_type: Widen a load
; if: the wide type is a vector of the narrow one
; else: poison in another byte spreads
define i8 @src_widen_type(ptr align 4 dereferenceable(4) %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_widen_type(ptr align 4 dereferenceable(4) %p) {
  %w = load <4 x i8>, ptr %p
  %r = extractelement <4 x i8> %w, i32 0
  ret i8 %r
}
define i8 @src_widen_type_miss(ptr align 4 dereferenceable(4) %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_widen_type_miss(ptr align 4 dereferenceable(4) %p) {
  %w = load i32, ptr %p
  %r = trunc i32 %w to i8
  ret i8 %r
}

; law widen_extent: Widen a load to a vector
; if: all its bytes are dereferenceable
; else: it reads past the allocation
define i8 @src_widen_extent(ptr align 4 dereferenceable(4) %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_widen_extent(ptr align 4 dereferenceable(4) %p) {
  %w = load <4 x i8>, ptr %p
  %r = extractelement <4 x i8> %w, i32 0
  ret i8 %r
}
define i8 @src_widen_extent_miss(ptr align 4 dereferenceable(3) %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_widen_extent_miss(ptr align 4 dereferenceable(3) %p) {
  %w = load <4 x i8>, ptr %p
  %r = extractelement <4 x i8> %w, i32 0
  ret i8 %r
}

; law stored_vector: Take an element from a stored vector, through an integer
; if: no other element is poison
; else: poison in another element spreads
define i8 @src_stored_vector(ptr %p, <2 x i8> noundef %v) {
  store <2 x i8> %v, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_stored_vector(ptr %p, <2 x i8> noundef %v) {
  store <2 x i8> %v, ptr %p
  %w = bitcast <2 x i8> %v to i16
  %r = trunc i16 %w to i8
  ret i8 %r
}
define i8 @src_stored_vector_miss(ptr %p, <2 x i8> %v) {
  store <2 x i8> %v, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_stored_vector_miss(ptr %p, <2 x i8> %v) {
  store <2 x i8> %v, ptr %p
  %w = bitcast <2 x i8> %v to i16
  %r = trunc i16 %w to i8
  ret i8 %r
}

; law merge_stores: Two stores of bytes to one `i16`
; if: neither byte is poison
; else: poison spreads to the other byte
define void @src_merge_stores(ptr align 2 %p, i8 noundef %x) {
  store i8 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %q
  ret void
}
define void @tgt_merge_stores(ptr align 2 %p, i8 noundef %x) {
  %w = zext i8 %x to i16
  store i16 %w, ptr %p
  ret void
}
define void @src_merge_stores_miss(ptr align 2 %p, i8 %x) {
  store i8 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %q
  ret void
}
define void @tgt_merge_stores_miss(ptr align 2 %p, i8 %x) {
  %w = zext i8 %x to i16
  store i16 %w, ptr %p
  ret void
}

; law partial_overwrite: Forward a store past a narrower one
; if: the narrower store misses the bytes that are loaded
; else: one byte is stale
define i16 @src_partial_overwrite(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  store i8 0, ptr %q
  %r = load i16, ptr %p
  ret i16 %r
}
define i16 @tgt_partial_overwrite(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  store i8 0, ptr %q
  %r = trunc i32 %x to i16
  ret i16 %r
}
define i16 @src_partial_overwrite_miss(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %q
  %r = load i16, ptr %p
  ret i16 %r
}
define i16 @tgt_partial_overwrite_miss(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %q
  %r = trunc i32 %x to i16
  ret i16 %r
}

; law other_pointer: Forward a store past one through another pointer
; if: the two cannot alias
; else: the value is stale
define i8 @src_other_pointer(ptr noalias %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p
  store i8 0, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_other_pointer(ptr noalias %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p
  store i8 0, ptr %q
  %r = trunc i32 %x to i8
  ret i8 %r
}
define i8 @src_other_pointer_miss(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p
  store i8 0, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_other_pointer_miss(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p
  store i8 0, ptr %q
  %r = trunc i32 %x to i8
  ret i8 %r
}

; law from_memset: Take a load from a `memset`
; if: the load lies within it
; else: the last byte was not set
define i32 @src_from_memset(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false)
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_from_memset(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false)
  ret i32 u0x01010101
}
define i32 @src_from_memset_miss(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 3, i1 false)
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_from_memset_miss(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 3, i1 false)
  ret i32 u0x01010101
}

; law from_memcpy: Load from the source of a `memcpy` in place of its destination
; if: the source has not been written since
; else: the load sees the later store
define i16 @src_from_memcpy(ptr noalias %p, ptr noalias %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  %r = load i16, ptr %p, align 1
  ret i16 %r
}
define i16 @tgt_from_memcpy(ptr noalias %p, ptr noalias %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  %r = load i16, ptr %q, align 1
  ret i16 %r
}
define i16 @src_from_memcpy_miss(ptr noalias %p, ptr noalias %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  store i8 0, ptr %q
  %r = load i16, ptr %p, align 1
  ret i16 %r
}
define i16 @tgt_from_memcpy_miss(ptr noalias %p, ptr noalias %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  store i8 0, ptr %q
  %r = load i16, ptr %q, align 1
  ret i16 %r
}
