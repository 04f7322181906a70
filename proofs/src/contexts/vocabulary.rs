//! What generated modules are made of.
//!
//! In a template, `{i}`, `{c}`, `{p}` and `{l}` are operands: a byte, a truth value, a pointer and a local. `{^}` is the
//! result of the line before, and any other `{name}` is a place for annotations. A line that begins with `i=`, `c=`,
//! `p=`, `l=` or `t=` has such a result, the last being a temporary.

#[rustfmt::skip]
pub const STATEMENTS: &[&str] = &[
    "i=load{volatile} i8, ptr {p}{align}{access}{loaded}{number}",
    "i=load{volatile} i8, ptr {p}{align}{access}{loaded}{number}",
    "store{volatile} i8 {i}, ptr {p}{align}{access}",
    "store{volatile} i8 {i}, ptr {p}{align}{access}",
    "t=getelementptr i8, ptr {p}, i64 8\np=load ptr, ptr {^}, align 1{access}{loaded}{address}",
    "t=getelementptr i8, ptr {p}, i64 8\nstore ptr {p}, ptr {^}, align 1{access}",
    "p=load ptr, ptr @s, align 8{access}{loaded}{address}",
    "store ptr {p}, ptr @s, align 8{access}",
    "t=load i16, ptr {p}, align 1{access}{loaded}\ni=trunc i16 {^} to i8",
    "t=load i16, ptr {p}, align 1{access}\nstore i16 {^}, ptr {p}, align 1{access}",
    "t=load <2 x i8>, ptr {p}, align 1\nstore <2 x i8> {^}, ptr {p}, align 1",
    "t=load i64, ptr @s, align 8\nstore i64 {^}, ptr @s, align 8",
    "c=load i1, ptr {p}, align 1",
    "i=load atomic i8, ptr {p} monotonic, align 1",
    "i=atomicrmw add ptr {p}, i8 {i} monotonic, align 1",
    "p=getelementptr{bounds} i8, ptr {p}, i64 1",
    "p=getelementptr{bounds} i8, ptr {p}, i8 {i}",
    "l=alloca [16 x i8], align 2\nstore i8 {i}, ptr {^}, align 1",
    "l=alloca [16 x i8], align 2",
    "call void @llvm.lifetime.start.p0(ptr {l})",
    "call void @llvm.lifetime.end.p0(ptr {l})",
    "i=add{wrap} i8 {i}, {i}",
    "i=call i8 @value(i8 {i}){function}\ni=xor i8 {^}, {^}",
    "i=and i8 {i}, {i}",
    "i=udiv i8 {i}, {i}",
    "i=freeze i8 {i}",
    "c=icmp eq i8 {i}, {i}",
    "c=icmp eq ptr {p}, {p}",
    "i=select i1 {c}, i8 {i}, i8 {i}",
    "p=select i1 {c}, ptr {p}, ptr {p}",
    "i=ptrtoint ptr {p} to i8",
    "{tail}call void @use(ptr{argument} {p}){function}{scopes}",
    "{tail}call void @use(ptr{argument} {p}){function}{scopes}",
    "{tail}call void @notify(){function}{scopes}",
    "i={tail}call{byte} i8 @value(i8{byte}{returned} {i}){function}",
    "i={tail}call{byte} i8 @read(ptr{argument} {p}, ptr{argument} {p}){function}{access}",
    "p={tail}call{result} ptr @give(ptr{argument}{returned} {p}){function}",
    "i={tail}call{byte} i8 @helper(ptr{argument} {p}, ptr{argument} {p}, i8{byte} {i}, i1 {c}){function}{scopes}",
    "i={tail}call{byte} i8 @helper(ptr{argument} {p}, ptr{argument} {p}, i8{byte} {i}, i1 {c}){function}{scopes}",
    "call void @copy(ptr byval(i16){alignment} {p})",
    "p=call{result} ptr @malloc(i64 16)",
    "call void @free(ptr {p})",
    "call void @llvm.memcpy.p0.p0.i64(ptr{operand} {p}, ptr{operand} {p}, i64 2, i1 false){access}",
    "call void @llvm.memmove.p0.p0.i64(ptr{operand} {p}, ptr{operand} {p}, i64 16, i1 false){access}",
    "call void @llvm.memset.p0.i8(ptr{operand} {p}, i8 {i}, i8 {i}, i1 false){access}",
    "call void @llvm.assume(i1 {c})",
    "call void @llvm.assume(i1 true) [\"nonnull\"(ptr {p})]",
    "call void @llvm.assume(i1 true) [\"dereferenceable\"(ptr {p}, i64 2)]",
    "call void @llvm.experimental.noalias.scope.decl(metadata !13)",
];

pub const DECLARATIONS: &[(&str, &str)] = &[
    ("use", "declare void @use(ptr{parameter}){function}{declared}"),
    ("notify", "declare void @notify(){function}{declared}"),
    ("value", "declare{byte} i8 @value(i8{byte}{returned}){function}{declared}"),
    ("read", "declare{byte} i8 @read(ptr{parameter}, ptr{parameter}){function}{declared}"),
    ("give", "declare{result} ptr @give(ptr{parameter}{returned}){function}{declared}"),
    ("copy", "declare void @copy(ptr byval(i16){alignment}){function}"),
    ("malloc", "declare ptr @malloc(i64)"),
    ("free", "declare void @free(ptr)"),
    ("personality", "declare i32 @personality(...)"),
];

#[rustfmt::skip]
const POINTER: &[&str] = &[
    " noalias", " readonly", " writeonly", " readnone", " nofree", " nonnull", " noundef", " align 2",
    " captures(none)", " captures(address)", " captures(address, read_provenance)", " captures(ret: address, provenance)",
    " dereferenceable(1)", " dereferenceable(2)", " dereferenceable_or_null(2)", " writable dereferenceable(2)",
    " initializes((0, 1))", " initializes((0, 2))", " dead_on_return", " dead_on_unwind", " byval(i16)",
];

#[rustfmt::skip]
pub const SLOTS: &[(&str, &[&str])] = &[
    ("parameter", POINTER),
    ("argument", POINTER),
    ("operand", &[" noalias", " nonnull", " noundef", " align 2", " dereferenceable(2)"]),
    ("result", &[" noalias", " nonnull", " noundef", " align 2", " dereferenceable(2)", " dereferenceable_or_null(2)"]),
    ("byte", &[" noundef", " range(i8 0, 2)", " range(i8 1, 0)"]),
    ("returned", &[" returned"]),
    ("function", &[
        " memory(none)", " memory(read)", " memory(write)", " memory(argmem: read)", " memory(argmem: write)",
        " memory(argmem: readwrite)", " memory(inaccessiblemem: readwrite)", " memory(read, argmem: readwrite)",
        " memory(readwrite, argmem: none)", " memory(argmem: readwrite, inaccessiblemem: readwrite)",
        " nounwind", " willreturn", " nounwind willreturn", " mustprogress", " nofree", " nosync", " norecurse", " noreturn",
    ]),
    ("declared", &[" nocallback"]),
    ("linkage", &[" weak", " linkonce_odr"]),
    ("alignment", &[" align 1", " align 2"]),
    ("tail", &["tail "]),
    ("volatile", &[" volatile"]),
    ("align", &[", align 2"]),
    ("access", &[
        ", !tbaa !3", ", !tbaa !5", ", !tbaa !6", ", !tbaa !7", ", !alias.scope !13", ", !noalias !13", ", !alias.scope !14, !noalias !13",
        ", !alias.scope !13, !noalias !14",
    ]),
    ("scopes", &[", !alias.scope !13", ", !noalias !13"]),
    ("loaded", &[", !noundef !{}", ", !invariant.load !{}"]),
    ("number", &[", !range !{i8 0, i8 2}"]),
    ("address", &[", !nonnull !{}", ", !align !{i64 2}", ", !dereferenceable !{i64 2}"]),
    ("bounds", &[" inbounds", " nuw"]),
    ("wrap", &[" nsw", " nuw"]),
    ("loop", &[", !llvm.loop !20"]),
];

/// The first word of an annotation. Two of a kind do not stand together.
pub fn kind(annotation: &str) -> &str {
    annotation.trim_start_matches([',', ' ', '!']).split([' ', '(']).next().unwrap_or(annotation)
}
