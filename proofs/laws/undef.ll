; # Undef
; Each use of undef picks a value anew, and so does each use of what is computed from it. Undef is not poison.

; law double: `mul x, 2` to `add x, x`
; if: `x` is not undef
; else: two uses differ, and the sum is odd
define i8 @src_double(i8 noundef %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt_double(i8 noundef %x) {
  %r = add i8 %x, %x
  ret i8 %r
}
define i8 @src_double_miss(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt_double_miss(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; law expand_urem: `urem x, 3` to `x - x / 3 * 3`
; if: `x` is frozen first
; else: two uses differ, and the remainder is above 2
define i8 @src_expand_urem(i8 %x) {
  %r = urem i8 %x, 3
  ret i8 %r
}
define i8 @tgt_expand_urem(i8 %x) {
  %f = freeze i8 %x
  %q = udiv i8 %f, 3
  %m = mul i8 %q, 3
  %r = sub i8 %f, %m
  ret i8 %r
}
define i8 @src_expand_urem_miss(i8 %x) {
  %r = urem i8 %x, 3
  ret i8 %r
}
define i8 @tgt_expand_urem_miss(i8 %x) {
  %q = udiv i8 %x, 3
  %m = mul i8 %q, 3
  %r = sub i8 %x, %m
  ret i8 %r
}

; law drop_freeze: `freeze x` to `x`
; if: `x` is neither undef nor poison
; else: the result is no longer one value
define i8 @src_drop_freeze(i8 noundef %x) {
  %r = freeze i8 %x
  ret i8 %r
}
define i8 @tgt_drop_freeze(i8 noundef %x) {
  ret i8 %x
}
define i8 @src_drop_freeze_miss(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}
define i8 @tgt_drop_freeze_miss(i8 %x) {
  ret i8 %x
}

; law copy_freeze: Give each use of a `freeze` a copy of its own
; if: its operand is neither undef nor poison
; else: the copies pick different values
define i8 @src_copy_freeze(i8 noundef %x) {
  %a = freeze i8 %x
  %r = sub i8 %a, %a
  ret i8 %r
}
define i8 @tgt_copy_freeze(i8 noundef %x) {
  %a = freeze i8 %x
  %b = freeze i8 %x
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @src_copy_freeze_miss(i8 %x) {
  %a = freeze i8 %x
  %r = sub i8 %a, %a
  ret i8 %r
}
define i8 @tgt_copy_freeze_miss(i8 %x) {
  %a = freeze i8 %x
  %b = freeze i8 %x
  %r = sub i8 %a, %b
  ret i8 %r
}

; law fold_undef: `and x, undef` to a constant
; if: some pick gives the constant, as one does 0
; else: undef has bits that `x` lacks
define i8 @src_fold_undef(i8 %x) {
  %r = and i8 %x, undef
  ret i8 %r
}
define i8 @tgt_fold_undef(i8 %x) {
  ret i8 0
}
define i8 @src_fold_undef_miss(i8 %x) {
  %r = and i8 %x, undef
  ret i8 %r
}
define i8 @tgt_fold_undef_miss(i8 %x) {
  ret i8 undef
}

; law weaken_constant: Exchange the constants undef and poison
; if: poison becomes undef
; else: poison is no value that undef can take
define i8 @src_weaken_constant() {
  ret i8 poison
}
define i8 @tgt_weaken_constant() {
  ret i8 undef
}
define i8 @src_weaken_constant_miss() {
  ret i8 undef
}
define i8 @tgt_weaken_constant_miss() {
  ret i8 poison
}

; law select_undef: `select c, x, undef` to `x`
; if: `x` is not poison
; else: undef becomes poison
define i8 @src_select_undef(i1 %c, i8 noundef %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}
define i8 @tgt_select_undef(i1 %c, i8 noundef %x) {
  ret i8 %x
}
define i8 @src_select_undef_miss(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}
define i8 @tgt_select_undef_miss(i1 %c, i8 %x) {
  ret i8 %x
}

; law phi_undef: A phi of `x` and a placeholder to `x`
; if: the placeholder is poison
; else: undef becomes poison where `x` is
define i8 @src_phi_undef(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i8 [ %x, %then ], [ poison, %entry ]
  ret i8 %r
}
define i8 @tgt_phi_undef(i1 %c, i8 %x) {
  ret i8 %x
}
define i8 @src_phi_undef_miss(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i8 [ %x, %then ], [ undef, %entry ]
  ret i8 %r
}
define i8 @tgt_phi_undef_miss(i1 %c, i8 %x) {
  ret i8 %x
}

; law divide_undef: A division with an undef operand to `unreachable`
; if: that operand is the divisor
; else: dividing undef is defined
define i8 @src_divide_undef(i8 %x) {
  %r = udiv i8 %x, undef
  ret i8 %r
}
define i8 @tgt_divide_undef(i8 %x) {
  unreachable
}
define i8 @src_divide_undef_miss(i8 %x) {
  %r = udiv i8 undef, %x
  ret i8 %r
}
define i8 @tgt_divide_undef_miss(i8 %x) {
  unreachable
}

; law uninitialised: Fold a load of a fresh `alloca`
; if: the result is undef
; else: fresh memory is not poison
define i8 @src_uninitialised() {
  %a = alloca i8
  %r = load i8, ptr %a
  ret i8 %r
}
define i8 @tgt_uninitialised() {
  ret i8 undef
}
define i8 @src_uninitialised_miss() {
  %a = alloca i8
  %r = load i8, ptr %a
  ret i8 %r
}
define i8 @tgt_uninitialised_miss() {
  ret i8 poison
}

; law store_undef: Delete a store of undef
; if: the old contents are not poison
; else: poison stays where undef was
define void @src_store_undef(ptr %p, i8 noundef %x) {
  store i8 %x, ptr %p
  store i8 undef, ptr %p
  ret void
}
define void @tgt_store_undef(ptr %p, i8 noundef %x) {
  store i8 %x, ptr %p
  ret void
}
define void @src_store_undef_miss(ptr %p, i8 %x) {
  store i8 %x, ptr %p
  store i8 undef, ptr %p
  ret void
}
define void @tgt_store_undef_miss(ptr %p, i8 %x) {
  store i8 %x, ptr %p
  ret void
}

; law vector_base: Build a vector on poison in place of undef
; if: every element is overwritten
; else: an undef element becomes poison
define <2 x i8> @src_vector_base(i8 %x) {
  %a = insertelement <2 x i8> undef, i8 %x, i32 0
  %r = insertelement <2 x i8> %a, i8 7, i32 1
  ret <2 x i8> %r
}
define <2 x i8> @tgt_vector_base(i8 %x) {
  %a = insertelement <2 x i8> poison, i8 %x, i32 0
  %r = insertelement <2 x i8> %a, i8 7, i32 1
  ret <2 x i8> %r
}
define <2 x i8> @src_vector_base_miss(i8 %x) {
  %a = insertelement <2 x i8> undef, i8 %x, i32 0
  %r = insertelement <2 x i8> %a, i8 7, i32 0
  ret <2 x i8> %r
}
define <2 x i8> @tgt_vector_base_miss(i8 %x) {
  %a = insertelement <2 x i8> poison, i8 %x, i32 0
  %r = insertelement <2 x i8> %a, i8 7, i32 0
  ret <2 x i8> %r
}
