//! The one table of annotations: what each attribute, metadata kind, loop property, operand bundle and keyword means.
//!
//! The table is closed. Whatever it does not list is part of the [`Class::Interface`], and must be kept as it is.

use std::sync::LazyLock;
use tv_parser::ir::{Attribute, AttributeArg};

use rustc_hash::FxHashMap;

use self::Check::{AtCalls, Never, Run, Site};
use self::Class::{Effect, Guarantee, Hint, Interface, Value};

/// Where an annotation stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    /// An attribute of a function or of a call.
    Function,
    /// An attribute of a parameter, an argument or a result.
    Value,
    /// Metadata on an instruction.
    Instruction,
    /// An entry of `!llvm.loop`.
    Loop,
    /// An operand bundle of a call other than `llvm.assume`.
    Bundle,
    /// Metadata on a function or a global.
    Definition,
    /// Linkage, visibility, `section` and the other words in the header of a function or a global.
    Header,
}

/// What a rewrite may do with an annotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// It has no meaning, so anything.
    Hint,
    /// Others rely on it: keep it, with its arguments.
    Interface,
    /// A condition on a value, which is otherwise poison or undefined: whatever refines.
    Value,
    /// A condition on a run: whatever refines.
    Effect,
    /// It binds the compiler: anything but drop it.
    Guarantee,
}

/// How the rule of an annotation's class is enforced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// The code that executes it gives it its meaning.
    Run,
    /// No run shows a breach, so it is compared as written between corresponding sites.
    Site,
    /// [`Check::Run`] for a call and its callee, and [`Check::Site`] for the function being checked.
    AtCalls,
    /// A function that has it is unsupported.
    Never,
}

/// Annotations that mean alike.
#[derive(Debug)]
pub struct Row {
    pub position: Position,
    /// Separated by spaces. A string attribute is in quotes, and a final `*` stands for any ending.
    names: &'static str,
    pub class: Class,
    pub check: Check,
    /// A sentence for the manual.
    pub meaning: &'static str,
}

impl Row {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_whitespace()
    }

    /// The row of an annotation. The name of a string attribute is given in quotes.
    pub fn of(position: Position, name: &str) -> &'static Row {
        static BY_NAME: LazyLock<FxHashMap<(Position, &str), &Row>> = LazyLock::new(|| {
            ROWS.iter().flat_map(|row| row.names().map(move |name| ((row.position, name), row))).collect()
        });
        static BY_PREFIX: LazyLock<Vec<(&str, &Row)>> = LazyLock::new(|| {
            let prefix = |name: &'static str| name.trim_end_matches('"').strip_suffix('*');
            ROWS.iter().flat_map(|row| row.names().filter_map(prefix).map(move |prefix| (prefix, row))).collect()
        });
        let family = || BY_PREFIX.iter().find(|(prefix, row)| row.position == position && name.starts_with(prefix));
        BY_NAME.get(&(position, name)).or_else(|| Some(&family()?.1)).copied().unwrap_or(&UNLISTED)
    }

    pub fn of_attribute(position: Position, attribute: &Attribute) -> &'static Row {
        match attribute.arg {
            AttributeArg::String(_) => Row::of(position, &format!("\"{}\"", attribute.name)),
            _ => Row::of(position, &attribute.name),
        }
    }

    pub fn is_listed(&self) -> bool {
        !self.names.is_empty()
    }
}

const fn row(position: Position, names: &'static str, class: Class, check: Check, meaning: &'static str) -> Row {
    Row { position, names, class, check, meaning }
}

static UNLISTED: Row = row(Position::Function, "", Interface, Site, "Unknown");

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row(Position::Value, "zeroext signext inreg nest swiftself swiftasync alignstack", Interface, Run,
        "How the value is passed. A call and its callee that disagree are undefined"),
    row(Position::Value, "byval", Interface, Run,
        "The same, with its size and alignment. The callee gets a copy, and the argument must be aligned"),
    row(Position::Value, "byref sret", Interface, Run,
        "The same. The pointer is dereferenceable, and for `sret` aligned and writable"),
    row(Position::Value, "elementtype", Interface, Run, "Its size is part of what is called"),
    row(Position::Value, "inalloca preallocated swifterror", Interface, Never, "Not modelled"),
    row(Position::Value, "noext", Guarantee, Site, "The default extension is meant"),
    row(Position::Value, "immarg", Hint, Run, "Only restricts the text"),
    row(Position::Value, "nonnull align range nofpclass", Value, Run, "Any other value is poison"),
    row(Position::Value, "noundef", Value, Run, "Poison, or undef in any bit, is undefined"),
    row(Position::Value, "dereferenceable dereferenceable_or_null", Value, Run,
        "Undefined unless that many bytes are in bounds of a live allocation"),
    row(Position::Value, "returned", Effect, Run, "Any other result is undefined"),
    row(Position::Value, "allocalign", Effect, Run, "A result that is neither null nor so aligned is undefined"),
    row(Position::Value, "allocptr", Effect, AtCalls, "The pointer that an allocator frees"),
    row(Position::Value, "noalias", Effect, Run,
        "Of a parameter: bytes that are accessed through it, and modified, are accessed in no other way. Of a result: it is null or a new allocation"),
    row(Position::Value, "captures", Effect, Run,
        "What may outlive the call: each of nullness, address, read provenance and provenance, through the result and otherwise"),
    row(Position::Value, "readnone readonly nofree", Effect, Run, "Such a use of a pointer based on it is undefined"),
    row(Position::Value, "writeonly", Effect, Run, "Bytes that have not been written read as poison"),
    row(Position::Value, "initializes", Effect, Run,
        "The bytes read as poison until they are written through it, and are written before the return"),
    row(Position::Value, "writable", Effect, Run, "The dereferenceable bytes are stored back on entry"),
    row(Position::Value, "dead_on_return dead_on_unwind", Effect, Run,
        "What is written through it becomes poison when the function is left that way"),

    row(Position::Function, "memory", Effect, Run,
        "Each of reading and writing, for arguments, `errno`, inaccessible memory, the two target memories and the rest"),
    row(Position::Function, "nofree nosync willreturn nounwind noreturn mustprogress norecurse nocallback", Effect, Run,
        "A run that does so is undefined. The environment says whether an unknown callee does"),
    row(Position::Function, "allocsize allockind \"alloc-family\"", Effect, AtCalls, "Makes the callee an allocator"),
    row(Position::Function, "speculatable", Effect, AtCalls, "No input is undefined. Trusted only of a declaration"),
    row(Position::Function, "vscale_range", Effect, AtCalls, "Bounds `vscale`"),
    row(Position::Function,
        "nocreateundeforpoison nodivergencesource \"alloc-variant-zeroed\" \"vector-function-abi-variant\" \"modular-format\"",
        Effect, Site, "Says something of every call"),
    row(Position::Function,
        "\"no-nans-fp-math\" \"no-infs-fp-math\" \"no-signed-zeros-fp-math\" \"unsafe-fp-math\" \"approx-func-fp-math\" \"less-precise-fpmad\" \"no-trapping-math\"",
        Effect, Site, "Lets a back end change floating-point results"),
    row(Position::Function, "\"amdgpu-no-*\" \"uniform-work-group-size\"", Effect, Site,
        "What a kernel needs, and how it is launched"),
    row(Position::Function, "convergent", Guarantee, Run,
        "The call depends on the lanes that make it. A function may lose it if it makes no such call"),
    row(Position::Function, "builtin nobuiltin \"no-builtins\" \"no-builtin-*\"", Guarantee, AtCalls,
        "Whether a name means the library's function"),
    row(Position::Function, "null_pointer_is_valid", Guarantee, AtCalls, "Address 0 may be allocated"),
    row(Position::Function, "strictfp", Guarantee, AtCalls, "The floating-point environment may be other than the default"),
    row(Position::Function, "noduplicate", Guarantee, AtCalls, "A function may not gain calls of it"),
    row(Position::Function, "\"denormal-fp-math\" \"denormal-fp-math-f32\" denormal_fpenv", Interface, AtCalls,
        "Whether subnormal numbers are flushed"),
    row(Position::Function, "naked returns_twice preallocated", Interface, Never, "Not modelled"),
    row(Position::Function, "presplitcoroutine", Interface, Never,
        "Modelled only for the function that is checked, if both sides have it"),
    row(Position::Function,
        "alignstack disable_sanitizer_instrumentation fn_ret_thunk_extern hybrid_patchable jumptable nocf_check \
         noimplicitfloat noredzone nosanitize_* safestack sanitize_* shadowcallstack speculative_load_hardening ssp sspreq \
         sspstrong uwtable",
        Guarantee, Site, "Asks for something of the machine code"),
    row(Position::Function,
        "alwaysinline cold flatten noipa coro_elide_safe coro_only_destroy_when_complete hot inlinehint minsize noinline nomerge nonlazybind \
         nooutline noprofile optdebug optforfuzzing optnone optsize skipprofile \"nooutline\" \"inline-remark\" \
         \"no-inline-line-tables\" \"prefer-vector-width\" \"tune-cpu\" \"use-sample-profile\" \"warn-stack-size\"",
        Hint, Run, "Guides heuristics, or the quality of debugging"),

    row(Position::Instruction, "range nonnull align nofpclass noundef dereferenceable dereferenceable_or_null", Value, Run,
        "As the attribute of the same name"),
    row(Position::Instruction, "fpmath", Value, Run, "The result may be that far from the exact one"),
    row(Position::Instruction, "callees", Value, Run, "Calling any other function is undefined"),
    row(Position::Instruction, "invariant.load", Effect, Run, "Undefined if anyone ever changes one of the bytes"),
    row(Position::Instruction, "tbaa", Effect, Run,
        "Overlapping accesses of unrelated types are undefined. A byte may be given only a type that the source gives it"),
    row(Position::Instruction, "alias.scope noalias", Effect, Run, "Overlapping accesses that they keep apart are undefined"),
    row(Position::Instruction, "llvm.access.group", Effect, Run,
        "The access is independent of other trips of each loop that lists the group"),
    row(Position::Instruction, "llvm.loop", Effect, Run, "Holds the properties of a loop"),
    row(Position::Instruction,
        "invariant.group tbaa.struct nofree captures noalias.addrspace mmra llvm.mem.parallel_loop_access \
         amdgpu.no.fine.grained.memory amdgpu.no.remote.memory amdgpu.ignore.denormal.mode amdgpu.uniform amdgpu.noclobber",
        Effect, Site, "Says something of this operation on these operands"),
    row(Position::Instruction,
        "dbg DIAssignID prof unpredictable annotation srcloc nontemporal nosanitize irr_loop make.implicit heapallocsite \
         memprof callsite pcsections callee_type alloc_token amdgpu.last.use mem.cache_hint clang.imprecise_release \
         clang.arc.no_objc_arc_exceptions inline_history call_target block.uniformity.profile",
        Hint, Run, "Guides heuristics, or describes the program to people and tools"),

    row(Position::Loop, "llvm.loop.mustprogress", Effect, Run, "Looping for ever without effects is undefined"),
    row(Position::Loop, "llvm.loop.parallel_accesses", Effect, Run, "See `!llvm.access.group`"),
    row(Position::Loop,
        "llvm.loop.unroll* llvm.loop.vectorize.* llvm.loop.interleave.* llvm.loop.isvectorized llvm.loop.distribute.* \
         llvm.loop.isdistributed llvm.loop.licm_versioning.* llvm.licm.disable llvm.loop.unswitch.* llvm.loop.peeled.count \
         llvm.loop.pipeline.* llvm.loop.disable_nonforced llvm.loop.estimated_trip_count llvm.loop.align \
         loop_constrainer.loop.clone tapir.loop.*",
        Hint, Run, "Guides loop passes"),

    row(Position::Bundle, "deopt", Interface, Run, "The callee sees its operands, and may read all memory"),
    row(Position::Bundle, "convergencectrl", Interface, Run, "Says which lanes make the call together"),
    row(Position::Bundle, "funclet ptrauth kcfi", Interface, Run, "Part of what is called"),

    row(Position::Definition, "reqd_work_group_size callback", Effect, Site, "Says something of every call"),
    row(Position::Definition, "dbg prof annotation section_prefix guid PGOFuncName PGOName", Hint, Run,
        "Guides heuristics, or describes the program to people and tools"),

    row(Position::Header, "external default dso_preemptable", Hint, Run, "The defaults"),
    row(Position::Header, "align", Guarantee, Site, "May be raised"),
    row(Position::Header, "unnamed_addr local_unnamed_addr", Effect, Run,
        "Its address may be that of another global with the same content"),
];
