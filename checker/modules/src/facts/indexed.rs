//! A module with its symbols by name, and the small questions that every analysis asks of it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tv_engine::Config;
use tv_parser::DataLayout;
use tv_parser::ir::{
    Attachment, AttributeArg, Attributes, Call, Function, Global, GlobalKind, Inst, Module, Name, Op, Operand,
    Ordering, Type, Value,
};
use tv_semantics::annotations::attributes::Passing;
use tv_semantics::annotations::calls::is;
use tv_semantics::annotations::linkage::is_interposable;
use tv_semantics::annotations::table::{Class, Position, Row};
use tv_semantics::{Assumption, Effects, May, has_copies, is_replaceable};

/// What the other threads of a context may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Threads {
    None,
    /// Their plain accesses race with no write.
    Orderly,
    #[default]
    Racing,
}

impl Threads {
    pub fn of(config: &Config) -> Threads {
        match (config.single_threaded, config.assume.has(Assumption::NoRacingWrites)) {
            (true, _) => Threads::None,
            (_, true) => Threads::Orderly,
            _ => Threads::Racing,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Indexed {
    /// Symbols are added and removed only through the methods below.
    pub module: Module,
    pub layout: DataLayout,
    pub threads: Threads,
    functions: Arc<FxHashMap<Name, usize>>,
    globals: Arc<FxHashMap<Name, usize>>,
}

impl Indexed {
    pub fn new(module: Module, layout: DataLayout) -> Indexed {
        let functions = module.functions.iter().enumerate().map(|(at, one)| (one.name.clone(), at)).collect();
        let globals = module.globals.iter().enumerate().map(|(at, one)| (one.name.clone(), at)).collect();
        Indexed {
            module,
            layout,
            threads: Threads::default(),
            functions: Arc::new(functions),
            globals: Arc::new(globals),
        }
    }

    pub fn function(&self, name: &str) -> Option<&Arc<Function>> {
        Some(&self.module.functions[*self.functions.get(name)?])
    }

    pub fn definition(&self, name: &str) -> Option<&Arc<Function>> {
        self.function(name).filter(|function| !function.is_declaration())
    }

    pub fn global(&self, name: &str) -> Option<&Arc<Global>> {
        Some(&self.module.globals[*self.globals.get(name)?])
    }

    pub fn has(&self, name: &str) -> bool {
        self.functions.contains_key(name) || self.globals.contains_key(name)
    }

    pub fn keywords(&self, name: &str) -> &[Name] {
        let of_global = || self.global(name).map(|global| &global.keywords[..]);
        self.function(name).map(|function| &function.keywords[..]).or_else(of_global).unwrap_or_default()
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.module.functions.iter().filter(|function| !function.is_declaration())
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.module.globals.iter().map(|one| &one.name).chain(self.module.functions.iter().map(|one| &one.name))
    }

    pub fn function_mut(&mut self, name: &str) -> &mut Function {
        Arc::make_mut(&mut self.module.functions[self.functions[name]])
    }

    pub fn global_mut(&mut self, name: &str) -> &mut Global {
        Arc::make_mut(&mut self.module.globals[self.globals[name]])
    }

    pub fn set_function(&mut self, function: impl Into<Arc<Function>>) {
        let function = function.into();
        match self.functions.get(&function.name) {
            Some(&at) => self.module.functions[at] = function,
            None => {
                Arc::make_mut(&mut self.functions).insert(function.name.clone(), self.module.functions.len());
                self.module.functions.push_back(function);
            }
        }
    }

    pub fn add_global(&mut self, global: Global) {
        Arc::make_mut(&mut self.globals).insert(global.name.clone(), self.module.globals.len());
        self.module.globals.push_back(Arc::new(global));
    }

    pub fn retain(&mut self, keep: impl Fn(&Name) -> bool) {
        let mut module = self.module.clone();
        module.functions = module.functions.into_iter().filter(|one| keep(&one.name)).collect();
        module.globals = module.globals.into_iter().filter(|one| keep(&one.name)).collect();
        *self = Indexed { threads: self.threads, ..Indexed::new(module, self.layout.clone()) };
    }

    /// The function that a call names, if it has the call's type.
    pub fn callee(&self, call: &Call) -> Option<&Arc<Function>> {
        self.function(call.callee_name()?).filter(|callee| {
            (&callee.ret, callee.varargs) == (&call.ty.ret, call.ty.varargs)
                && callee.params.iter().map(|param| &param.ty).eq(&call.ty.params)
        })
    }

    /// Whether a call and its callee agree on how values are passed.
    pub fn agrees(&self, call: &Call, callee: &Function) -> bool {
        let written = [&call.ret_attrs].into_iter().chain(&call.arg_attrs);
        let mut both = written.zip(Passing::of_function(&self.layout, callee));
        call.convention == callee.convention && both.all(|(ours, theirs)| Passing::of(&self.layout, ours) == theirs)
    }

    pub fn effects(&self, call: &Call) -> Effects {
        let callee = self.callee(call).map(|callee| &**callee);
        // An alias may lead to a definition, of which `nocallback` says nothing.
        if callee.is_none() && call.attrs.has("nocallback") && call.callee_name().is_some() {
            let mut plain = call.clone();
            plain.attrs = call.attrs.without("nocallback");
            return Effects::of_call(&plain, None);
        }
        Effects::of_call(call, callee)
    }

    /// Whether a symbol surely stands for an object or a function. Any other may be null, or any number.
    pub fn is_placed(&self, name: &str) -> bool {
        let is_own = |name: &str| {
            let attached = self.global(name).map(|global| &global.metadata[..]);
            let attached = attached.or(self.function(name).map(|function| &function.metadata[..])).unwrap_or_default();
            !has_word(self.keywords(name), "extern_weak")
                && attached.iter().all(|one| &*one.kind != "absolute_symbol")
                && self.global(name).is_none_or(|it| matches!(it.kind, GlobalKind::Variable | GlobalKind::Constant))
        };
        match self.global(name).filter(|global| global.kind == GlobalKind::Alias).and_then(|it| it.init.as_ref()) {
            Some(Operand { value: Value::Global(aliasee), .. }) => is_own(aliasee),
            _ => is_own(name),
        }
    }

    /// What the call and its callee say of one argument.
    pub fn argument_attributes<'a>(&'a self, call: &'a Call, index: usize) -> impl Iterator<Item = &'a Attributes> {
        let declared = self.callee(call).and_then(|callee| callee.params.get(index));
        call.arg_attrs.get(index).into_iter().chain(declared.map(|param| &param.attrs))
    }

    pub fn argument_has(&self, call: &Call, index: usize, name: &str) -> bool {
        self.argument_attributes(call, index).any(|attributes| attributes.has(name))
    }

    pub fn call_has(&self, call: &Call, name: &str) -> bool {
        call.attrs.has(name) || self.callee(call).is_some_and(|callee| callee.attrs.has(name))
    }

    /// Whether a call may run this body. Another module's copy of an inline function may run in its place.
    pub fn is_binding(&self, function: &Function) -> bool {
        !function.is_declaration()
            && !is_replaceable(&function.keywords)
            && !is_interposable(&self.module, &function.keywords)
            && !["naked", "presplitcoroutine"].iter().any(|name| function.attrs.has(name))
            && !function.properties.iter().any(|property| property.starts_with("prologue"))
    }

    /// Whether every call runs this very body.
    pub fn is_exact(&self, function: &Function) -> bool {
        self.is_binding(function) && !has_copies(&function.keywords)
    }

    /// Whether the next instruction runs after this one, unless this one is undefined.
    pub fn goes_on(&self, inst: &Inst) -> bool {
        match &inst.op {
            Op::Call(call) => !self.effects(call).allows(May::STALL | May::UNWIND) && !is_volatile(inst),
            op => !op.is_terminator() && !is_volatile(inst) && !matches!(op, Op::Other(_)),
        }
    }

    /// Whether an instruction may order the accesses of another thread.
    pub fn may_synchronise(&self, inst: &Inst) -> bool {
        let is_strong = |ordering: Ordering| !matches!(ordering, Ordering::Unordered | Ordering::Monotonic);
        match (&inst.op, inst.op.call()) {
            _ if is_volatile(inst) => true,
            (_, Some(call)) if ["assume", "experimental.noalias.scope.decl"].iter().any(|it| calls(call, it)) => false,
            (_, Some(call)) => {
                let effects = self.effects(call);
                effects.synchronises() && !is_transfer(call)
                    || effects.allows(May::SYNC) && self.call_has(call, "convergent")
            }
            (Op::Fence(_), _) => true,
            (Op::CmpXchg { failure, .. }, _) if is_strong(*failure) => true,
            (op, _) => op.access().and_then(|access| access.atomic.as_ref()).is_some_and(|it| is_strong(it.ordering)),
        }
    }

    /// Whether another thread may use shared memory during an instruction, with no race.
    pub fn lets_threads_in(&self, inst: &Inst) -> bool {
        self.threads != Threads::None && self.may_synchronise(inst)
    }

    /// The bytes that a `getelementptr` adds, if that is a small constant.
    pub fn offset(&self, op: &Op) -> Option<i64> {
        let Op::GetElementPtr { source, indices, base, .. } = op else { return None };
        let Type::Ptr(space) = base.ty else { return None };
        let (mut ty, mut total) = (source, 0i64);
        for (number, index) in indices.iter().enumerate() {
            let Type::Int(width @ 1..=64) = index.ty else { return None };
            let value = (index.as_u64()? << (64 - width)) as i64 >> (64 - width);
            let bytes = match ty {
                _ if number == 0 => value.checked_mul(self.size(ty)? as i64)?,
                Type::Struct(record) => {
                    ty = record.fields.get(value as usize)?;
                    self.layout.field_offset(record, value as usize) as i64
                }
                Type::Array(array) => {
                    ty = &array.element;
                    value.checked_mul(self.size(ty)? as i64)?
                }
                _ => return None,
            };
            total = total.checked_add(bytes)?;
        }
        (total.unsigned_abs() < 1 << (self.layout.index_bits(space).clamp(2, 32) - 2)).then_some(total)
    }

    /// The room that a type takes, if it is fixed.
    pub fn size(&self, ty: &Type) -> Option<u64> {
        ty.has_fixed_size().then(|| self.layout.alloc_size(ty)).filter(|&size| size < 1 << 40)
    }

    /// The bytes that an access of a type touches, if that is fixed.
    pub fn stored_size(&self, ty: &Type) -> Option<u64> {
        self.size(ty).map(|_| self.layout.store_size(ty))
    }
}

pub(crate) fn has_word(keywords: &[Name], word: &str) -> bool {
    keywords.iter().any(|keyword| keyword.split(['(', ' ']).next() == Some(word))
}

pub(crate) fn calls(call: &Call, intrinsic: &str) -> bool {
    call.callee_name().is_some_and(|name| is(name, intrinsic))
}

/// Whether it is a `memcpy`, `memmove` or `memset` whose operands are a destination, a source or byte, a length and
/// the mark of being volatile.
pub(crate) fn is_transfer(call: &Call) -> bool {
    ["memcpy", "memmove", "memset"].iter().any(|base| calls(call, base))
        && call.args.len() == 4
        && call.args[3].ty == Type::Int(1)
        && !calls(call, "memset.pattern")
}

pub(crate) fn is_volatile(inst: &Inst) -> bool {
    inst.op.access().is_some_and(|access| access.volatile)
        || inst.op.call().is_some_and(|call| is_transfer(call) && call.args[3].as_u64() != Some(0))
}

/// Whether it is an access that is neither volatile nor atomic.
pub(crate) fn is_plain(op: &Op) -> bool {
    op.access().is_some_and(|access| !access.volatile && access.atomic.is_none())
}

/// Whether an instruction may take the address of a label, or jump to one: that means something in one function only.
pub(crate) fn may_use_labels(inst: &Inst) -> bool {
    matches!(inst.op, Op::Other(_)) || inst.op.operands().iter().any(|one| matches!(one.value, Value::Other(_)))
}

pub(crate) fn is_hint(attachment: &Attachment) -> bool {
    Row::of(Position::Instruction, &attachment.kind).class == Class::Hint
}

/// Whether the callee gets memory of its own in place of what the argument points to.
pub(crate) fn is_copied(attributes: &Attributes) -> bool {
    ["byval", "inalloca", "preallocated"].iter().any(|name| attributes.has(name))
}

pub(crate) fn may_be_null(function: &Function, ty: &Type) -> bool {
    *ty != Type::Ptr(0) || function.attrs.has("null_pointer_is_valid")
}

pub(crate) fn with_flag(attributes: &Attributes, name: &str) -> Attributes {
    if attributes.has(name) { attributes.clone() } else { attributes.with(name, AttributeArg::None) }
}

/// Calls `found` with each constant that has no parts.
pub(crate) fn each_leaf<'a>(operand: &'a Operand, found: &mut dyn FnMut(&'a Value)) {
    match &operand.value {
        Value::Aggregate(elements) => elements.iter().for_each(|element| each_leaf(element, found)),
        Value::Splat(element) => each_leaf(element, found),
        Value::Expr(op) => op.operands().into_iter().for_each(|operand| each_leaf(operand, found)),
        leaf => found(leaf),
    }
}

/// Calls `found` with each symbol that a constant names.
pub(crate) fn each_symbol<'a>(operand: &'a Operand, mut found: impl FnMut(&'a Name)) {
    each_leaf(operand, &mut |leaf| {
        if let Value::Global(name) = leaf {
            found(name);
        }
    });
}

/// The symbols that a function names, once for each mention.
pub(crate) fn named_by(function: &Function) -> Vec<&Name> {
    let mut names = Vec::new();
    let operands = function.insts().flat_map(|inst| inst.op.operands()).chain(&function.personality);
    operands.for_each(|operand| each_symbol(operand, |name| names.push(name)));
    names
}
