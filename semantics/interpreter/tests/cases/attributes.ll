; The attributes of calls, which hold whether they stand on the call or on the callee.

@g = global i8 3
@slot = global ptr null
@type = constant ptr null
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @exit(i32)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @personality(...)

define i8 @get(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

define void @put(ptr %p) {
  store i8 1, ptr %p
  ret void
}

define void @put_into_copy(ptr byval(i8) %p) {
  store i8 1, ptr %p
  ret void
}

; expect: disagrees with its callee about `byval`
define void @byval_on_one_side() {
  call void @put(ptr byval(i8) @g)
  ret void
}

define void @keep(ptr %p) {
  store ptr %p, ptr @slot
  ret void
}

define ptr @same(ptr %p) {
  ret ptr %p
}

define i8 @get_global() {
  %v = load i8, ptr @g
  ret i8 %v
}

define void @put_global(ptr %p) {
  store i8 1, ptr @g
  ret void
}

define void @throw() {
  %e = call ptr @__cxa_allocate_exception(i64 1)
  call void @__cxa_throw(ptr %e, ptr @type, ptr null)
  unreachable
}

; expect: returns poison.
define ptr @nonnull() {
  %r = call ptr @same(ptr nonnull null)
  ret ptr %r
}

; expect: against `nonnull`
define ptr @nonnull_noundef() {
  %r = call ptr @same(ptr noundef nonnull null)
  ret ptr %r
}

; expect: not `dereferenceable(2)`
define ptr @dereferenceable() {
  %r = call ptr @same(ptr dereferenceable(2) @g)
  ret ptr %r
}

; expect: returns null.
define ptr @or_null() {
  %r = call ptr @same(ptr dereferenceable_or_null(2) null)
  ret ptr %r
}

; expect: returns poison.
define i8 @range_excludes_its_end() {
  %v = call range(i8 0, 3) i8 @get(ptr @g)
  ret i8 %v
}

; expect: returns 3.
define i8 @range_wraps() {
  %v = call range(i8 -1, 4) i8 @get(ptr @g)
  ret i8 %v
}

; expect: returns poison.
define nofpclass(zero) float @class() {
  ret float -0.0
}

; expect: which is `readonly`
define void @readonly() {
  call void @put(ptr readonly @g)
  ret void
}

; expect: returns 1.
define i8 @readonly_is_about_one_pointer() {
  call void @put_global(ptr readonly @g)
  %v = load i8, ptr @g
  ret i8 %v
}

; expect: which is `readnone`
define i8 @readnone() {
  %v = call i8 @get(ptr readnone @g)
  ret i8 %v
}

; expect: returns poison.
define i8 @writeonly() {
  %v = call i8 @get(ptr writeonly @g)
  ret i8 %v
}

; expect: returns 7.
define i8 @writeonly_after_a_write_through_another_pointer() {
  %v = call i8 @put_and_get(ptr @g, ptr writeonly @g)
  ret i8 %v
}

; expect: returns poison.
define i8 @initializes_after_a_write_through_another_pointer() {
  %v = call i8 @put_and_get(ptr @g, ptr writeonly initializes((0, 1)) @g)
  ret i8 %v
}

; expect: returns 3.
define i8 @byval_is_a_copy() {
  call void @put_into_copy(ptr byval(i8) @g)
  %v = load i8, ptr @g
  ret i8 %v
}

; expect: `captures` does not allow
define i8 @captured() {
  call void @keep(ptr captures(address) @g)
  %p = load ptr, ptr @slot
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: returns 3.
define i8 @captured_for_reading() {
  call void @keep(ptr captures(address, read_provenance) @g)
  %p = load ptr, ptr @slot
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: returns 3.
define i8 @captured_by_the_result() {
  %p = call ptr @same(ptr captures(ret: address, provenance) @g)
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: `captures` does not allow
define i8 @result_not_captured() {
  %p = call ptr @same(ptr captures(none) @g)
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: returns poison.
define i8 @read_before_initialised() {
  %v = call i8 @get(ptr initializes((0, 1)) @g)
  ret i8 %v
}

; expect: returns undef.
define i8 @never_initialised() {
  call ptr @same(ptr initializes((0, 1)) @g)
  %v = load i8, ptr @g
  ret i8 %v
}

; expect: returns poison.
define i8 @dead_on_return() {
  call void @put(ptr dead_on_return @g)
  %v = load i8, ptr @g
  ret i8 %v
}

; expect: returns 1.
define i8 @dead_only_on_unwind() {
  call void @put(ptr dead_on_unwind @g)
  %v = load i8, ptr @g
  ret i8 %v
}

; expect: against `memory(...)`
define void @a_global_is_no_argument() {
  call void @put_global(ptr @g) memory(argmem: readwrite)
  ret void
}

; expect: returns 3.
define i8 @an_argument_is() {
  %v = call i8 @get(ptr @g) memory(argmem: read)
  ret i8 %v
}

; expect: returns poison.
define i8 @read_against_memory() {
  %v = call i8 @get_global() memory(write)
  ret i8 %v
}

; expect: returns 1.
define i8 @own_locals_are_free() memory(none) {
  %p = alloca i8
  call void @put(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: against `nofree`
define void @nofree() {
  %p = call ptr @malloc(i64 1)
  call void @free(ptr %p) nofree
  ret void
}

; expect: made a `tail` call
define void @tail_outside_lifetime() {
  %p = alloca i32
  call void @llvm.lifetime.end.p0(ptr %p)
  %v = tail call i8 @get(ptr %p)
  ret void
}

; expect: made a `tail` call
define void @tail() {
  %p = alloca i8
  tail call void @put(ptr %p)
  ret void
}

; expect: against `norecurse`
define void @norecurse() norecurse {
  call void @norecurse()
  ret void
}

; expect: against `noreturn`
define void @noreturn() {
  call void @put(ptr @g) noreturn
  ret void
}

; expect: against `nounwind`
define void @nounwind() nounwind {
  call void @throw()
  ret void
}

; expect: against `willreturn`
define void @exits() willreturn {
  call void @exit(i32 0)
  ret void
}

; expect: another calling convention
define void @convention() {
  call fastcc void @put(ptr @g)
  ret void
}

; expect: returns 2.
define i8 @caught() personality ptr @personality {
  invoke void @throw() to label %a unwind label %b
a:
  ret i8 1
b:
  landingpad { ptr, i32 } catch ptr @type
  ret i8 2
}

; expect: Unwinds
define i8 @not_caught() personality ptr @personality {
  invoke void @throw() to label %a unwind label %b
a:
  ret i8 1
b:
  landingpad { ptr, i32 } catch ptr @g
  ret i8 2
}

define i8 @put_and_get(ptr %to, ptr %from) {
  store i8 7, ptr %to
  %v = load i8, ptr %from
  ret i8 %v
}
