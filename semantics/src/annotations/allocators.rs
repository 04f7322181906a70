//! Recognises allocators: those of C and C++ by name, and others by `allockind`.

use tv_parser::ir::{AttributeArg, Call, Function, Type};

use super::attributes::united;
use super::calls::{argument_attributes, attribute, is_builtin, parameter_with};
use super::effects::{Effects, May};

/// What an allocator does, by the positions of its arguments.
#[derive(Default)]
pub(crate) struct Allocator {
    allocates: bool,
    /// The arguments whose product is the size.
    pub size: Vec<usize>,
    pub align: Option<usize>,
    pub frees: Option<usize>,
    pub zeroed: bool,
    /// New bytes are neither zero nor uninitialised.
    pub fills: bool,
    /// It throws where others return null.
    pub throws: bool,
    /// It is the C library's or C++'s, whose memory suits any ordinary type.
    pub standard: bool,
    /// Memory must be freed by the family that allocated it.
    pub family: String,
}

impl Allocator {
    pub fn of(call: &Call, callee: Option<&Function>) -> Option<Allocator> {
        let mut found = Allocator::standard(call, callee).or_else(|| Allocator::described(call, callee))?;
        found.family = family(call, callee);
        let integer = |&index: &usize| matches!(call.args.get(index), Some(arg) if matches!(arg.ty, Type::Int(_)));
        let pointer = |index: usize| matches!(call.args.get(index), Some(arg) if matches!(arg.ty, Type::Ptr(_)));
        let result = if found.allocates { matches!(call.ty.ret, Type::Ptr(_)) } else { call.ty.ret == Type::Void };
        (result && found.size.iter().chain(&found.align).all(integer) && found.frees.is_none_or(pointer))
            .then_some(found)
    }

    pub fn standard(call: &Call, callee: Option<&Function>) -> Option<Allocator> {
        let callee = callee.filter(|callee| is_builtin(call, callee))?;
        let allocator =
            |size: &[usize]| Allocator { allocates: true, size: size.into(), standard: true, ..Default::default() };
        Some(match (&*callee.name, call.args.len()) {
            ("malloc", 1) | ("_ZnwmRKSt9nothrow_t" | "_ZnamRKSt9nothrow_t", 2) => allocator(&[0]),
            ("calloc", 2) => Allocator { zeroed: true, ..allocator(&[0, 1]) },
            ("aligned_alloc" | "memalign", 2) => Allocator { align: Some(0), standard: false, ..allocator(&[1]) },
            ("realloc", 2) => Allocator { frees: Some(0), ..allocator(&[1]) },
            ("_Znwm" | "_Znam" | "_Znwj" | "_Znaj", 1) => Allocator { throws: true, ..allocator(&[0]) },
            ("free" | "_ZdlPv" | "_ZdaPv", 1) | ("_ZdlPvm" | "_ZdaPvm" | "_ZdlPvj" | "_ZdaPvj", 2) => {
                Allocator { frees: Some(0), ..Default::default() }
            }
            _ => return None,
        })
    }

    /// Whether the call may do more than its job. C++ lets `new` and `delete` be replaced, and `allockind` rules out nothing.
    /// C's allocators do no more than set `errno`, and that only if their `memory` attribute says so.
    pub fn has_side_effects(&self, call: &Call, callee: Option<&Function>) -> bool {
        self.family != "malloc"
            || Allocator::standard(call, callee).is_none()
            || attribute(call, callee, "memory").is_some() && Effects::of_call(call, callee).allows(May::WRITE_ERRNO)
    }

    fn described(call: &Call, callee: Option<&Function>) -> Option<Allocator> {
        let AttributeArg::Words(words) = attribute(call, callee, "allockind")? else { return None };
        let is = |kind: &str| words.iter().any(|(_, word)| &**word == kind);
        let size = match attribute(call, callee, "allocsize") {
            Some(AttributeArg::Ints(indices)) => indices.iter().map(|&index| index as usize).collect(),
            _ => Vec::new(),
        };
        let frees = if is("free") || is("realloc") { Some(parameter_with(call, callee, "allocptr")?) } else { None };
        let align = parameter_with(call, callee, "allocalign");
        let (zeroed, fills) = (is("zeroed"), !is("free") && !is("zeroed") && !is("uninitialized"));
        // What it puts into a new block may be anything that it is given to read, as with any unknown function.
        (!fills || frees.is_some() || call.args.iter().all(|arg| !matches!(arg.ty, Type::Ptr(_)))).then(|| Allocator {
            allocates: !is("free"),
            size,
            align,
            frees,
            zeroed,
            fills,
            ..Default::default()
        })
    }
}

/// The alignment that suits every ordinary type on a target with addresses of this width, and so that of `malloc`.
pub(crate) fn fundamental_alignment(triple: &str, width: u32) -> u64 {
    let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| triple.starts_with(prefix));
    match width {
        64 if is_any(&["x86_64", "amd64", "aarch64", "arm64", "riscv64", "powerpc64", "loongarch64", "mips64"]) => 16,
        32 if is_any(&["i386", "i486", "i586", "i686", "arm", "thumb", "riscv32", "powerpc", "mips", "wasm32"]) => 8,
        _ => u64::from(width / 8).next_power_of_two(),
    }
}

/// As `"alloc-family"` names it.
pub(crate) fn family(call: &Call, callee: Option<&Function>) -> String {
    let name = callee.map_or("", |callee| &callee.name);
    let declared = call.attrs.string("alloc-family").or_else(|| callee?.attrs.string("alloc-family"));
    let family = match name.get(..4) {
        Some("_Znw" | "_Zdl") => "new",
        Some("_Zna" | "_Zda") => "new[]",
        _ => declared.unwrap_or("malloc"),
    };
    family.into()
}

/// Whether a call's result is a new allocation.
pub fn allocates(call: &Call, callee: Option<&Function>) -> bool {
    Allocator::of(call, callee).is_some_and(|allocator| allocator.allocates) || returns_noalias(call, callee)
}

/// The call of an unknown function that stands for an allocator's side effects. Its zeroing variant has the same.
pub(crate) fn stand_in(call: &Call, callee: &Function) -> Call {
    let name = callee.attrs.string("alloc-variant-zeroed").unwrap_or(&callee.name);
    let mut made = Call::direct(name, Type::Void, call.args.clone());
    made.attrs = united(&[&call.attrs, &callee.attrs]);
    made.arg_attrs = (0..call.args.len()).map(|at| united(&argument_attributes(call, Some(callee), at))).collect();
    made
}

/// Whether a call allocates or frees, and may do more besides.
pub fn allocator_has_side_effects(call: &Call, callee: Option<&Function>) -> bool {
    Allocator::of(call, callee).is_some_and(|allocator| allocator.has_side_effects(call, callee))
}

/// The family of a call that allocates or frees.
pub fn family_of(call: &Call, callee: Option<&Function>) -> Option<String> {
    Allocator::of(call, callee).map(|allocator| allocator.family)
}

pub(crate) fn returns_noalias(call: &Call, callee: Option<&Function>) -> bool {
    call.ret_attrs.has("noalias") || callee.is_some_and(|callee| callee.ret_attrs.has("noalias"))
}
