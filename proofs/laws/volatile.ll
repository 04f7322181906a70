; # Volatile accesses
; Both sides make the same volatile accesses, in the same order. A volatile store need not return.

; law unused_load: Delete a load whose result is unused
; if: it is not volatile
; else: an access is lost
define void @src_unused_load(ptr %p) {
  %v = load i32, ptr %p
  ret void
}
define void @tgt_unused_load(ptr %p) {
  ret void
}
define void @src_unused_load_miss(ptr %p) {
  %v = load volatile i32, ptr %p
  ret void
}
define void @tgt_unused_load_miss(ptr %p) {
  ret void
}

; law merge_loads: Merge two loads of one address
; if: the second is not volatile
; else: an access is lost
define i32 @src_merge_loads(ptr %p) {
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  ret i32 %b
}
define i32 @tgt_merge_loads(ptr %p) {
  %a = load i32, ptr %p
  ret i32 %a
}
define i32 @src_merge_loads_miss(ptr %p) {
  %a = load i32, ptr %p
  %b = load volatile i32, ptr %p
  ret i32 %b
}
define i32 @tgt_merge_loads_miss(ptr %p) {
  %a = load i32, ptr %p
  ret i32 %a
}

; law dead_store: Delete a store that is overwritten
; if: it is not volatile
; else: an access is lost
define void @src_dead_store(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}
define void @tgt_dead_store(ptr %p) {
  store i32 2, ptr %p
  ret void
}
define void @src_dead_store_miss(ptr %p) {
  store volatile i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}
define void @tgt_dead_store_miss(ptr %p) {
  store i32 2, ptr %p
  ret void
}

; law copy_load: Copy a volatile load into the arms of a branch
; if: each path still has one
; else: a path reads twice
define i32 @src_copy_load(ptr %p, i1 noundef %c) {
  %v = load volatile i32, ptr %p
  ret i32 %v
}
define i32 @tgt_copy_load(ptr %p, i1 noundef %c) {
  br i1 %c, label %then, label %else
then:
  %a = load volatile i32, ptr %p
  ret i32 %a
else:
  %v = load volatile i32, ptr %p
  ret i32 %v
}
define i32 @src_copy_load_miss(ptr %p, i1 noundef %c) {
  %v = load volatile i32, ptr %p
  ret i32 %v
}
define i32 @tgt_copy_load_miss(ptr %p, i1 noundef %c) {
  %v = load volatile i32, ptr %p
  br i1 %c, label %then, label %else
then:
  %a = load volatile i32, ptr %p
  ret i32 %a
else:
  ret i32 %v
}

; law change_type: Load a `float` in place of an `i32` that is cast
; if: it is not volatile
; else: the kind of access changes
define float @src_change_type(ptr %p) {
  %v = load i32, ptr %p
  %r = bitcast i32 %v to float
  ret float %r
}
define float @tgt_change_type(ptr %p) {
  %r = load float, ptr %p
  ret float %r
}
define float @src_change_type_miss(ptr %p) {
  %v = load volatile i32, ptr %p
  %r = bitcast i32 %v to float
  ret float %r
}
define float @tgt_change_type_miss(ptr %p) {
  %r = load volatile float, ptr %p
  ret float %r
}

; law narrow: Narrow a load to the byte that is used
; if: it is not volatile
; else: the width of the access changes
define i8 @src_narrow(ptr %p) {
  %v = load i32, ptr %p
  %r = trunc i32 %v to i8
  ret i8 %r
}
define i8 @tgt_narrow(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @src_narrow_miss(ptr %p) {
  %v = load volatile i32, ptr %p
  %r = trunc i32 %v to i8
  ret i8 %r
}
define i8 @tgt_narrow_miss(ptr %p) {
  %r = load volatile i8, ptr %p
  ret i8 %r
}

; law hoist_division: Hoist a division above a volatile access
; if: the access is a load
; else: the store may stop the program first
define i32 @src_hoist_division(ptr %p, i32 %x, i32 %y) {
  %v = load volatile i32, ptr %p
  %r = udiv i32 %x, %y
  ret i32 %r
}
define i32 @tgt_hoist_division(ptr %p, i32 %x, i32 %y) {
  %r = udiv i32 %x, %y
  %v = load volatile i32, ptr %p
  ret i32 %r
}
define i32 @src_hoist_division_miss(ptr %p, i32 %x, i32 %y) {
  store volatile i32 0, ptr %p
  %r = udiv i32 %x, %y
  ret i32 %r
}
define i32 @tgt_hoist_division_miss(ptr %p, i32 %x, i32 %y) {
  %r = udiv i32 %x, %y
  store volatile i32 0, ptr %p
  ret i32 %r
}

; law proves_address: Invent a load of an address that was just loaded
; if: the first load is not volatile
; else: the address may be a device, not memory
define void @src_proves_address(ptr %p) {
  %a = load i32, ptr %p
  ret void
}
define void @tgt_proves_address(ptr %p) {
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  ret void
}
define void @src_proves_address_miss(ptr %p) {
  %a = load volatile i32, ptr %p
  ret void
}
define void @tgt_proves_address_miss(ptr %p) {
  %a = load volatile i32, ptr %p
  %b = load i32, ptr %p
  ret void
}
