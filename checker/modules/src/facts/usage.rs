//! All that a module does with each of its symbols.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tv_parser::Position;
use tv_parser::ir::{CastOp, Function, GlobalKind, Metadata, Name, Op, Operand, Tail, Value, ValueId};
use tv_semantics::annotations::linkage::may_name;
use tv_semantics::is_internal;

use super::indexed::{Indexed, calls, each_leaf, has_word, is_transfer, is_volatile};

/// An instruction of some function.
#[derive(Clone)]
pub(crate) struct Site {
    pub function: Name,
    pub at: Position,
}

/// An instruction that may read or write a variable.
#[derive(Clone)]
pub(crate) struct Access {
    pub site: Site,
    /// It surely goes to this variable, at this distance from its start.
    pub offset: Option<i64>,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Usage {
    /// The calls that name it, and have its type.
    pub calls: Vec<Site>,
    pub accesses: Vec<Access>,
    /// Its address goes where it is not followed.
    pub escapes: bool,
    pub is_compared: bool,
    /// It is called in some other way than `calls` lists, or has a `musttail` call to it or in it.
    pub is_called_oddly: bool,
    pub has_volatile_access: bool,
    /// The symbols that name it.
    pub users: FxHashSet<Name>,
}

#[derive(Default)]
pub(crate) struct Usages {
    by_name: FxHashMap<Name, Usage>,
    /// The symbols that the module names otherwise than from a symbol.
    pub pinned: FxHashSet<Name>,
    /// No one else uses its internal symbols.
    is_whole: bool,
    unused: Usage,
}

type Places = SmallVec<[(Name, Option<i64>); 1]>;

impl Usages {
    pub fn of(indexed: &Indexed, is_whole: bool) -> Usages {
        let (module, mut all) = (&indexed.module, Usages { is_whole, ..Usages::default() });
        for global in &module.globals {
            global.init.iter().for_each(|init| all.lose(indexed, Some(&global.name), init));
        }
        let assembly = module.directives.iter().filter(|line| line.starts_with("module"));
        assembly.for_each(|line| all.lose_in_text(indexed, None, line));
        let attached = module.globals.iter().flat_map(|global| &global.metadata).map(|attachment| &attachment.node);
        for node in module.named_metadata.values().flatten().chain(attached) {
            for item in module.tuple(node).unwrap_or_default() {
                if let Metadata::Value(operand) = item {
                    all.lose(indexed, None, operand);
                }
            }
        }
        for function in &module.functions {
            let user = Some(&function.name);
            function.personality.iter().for_each(|operand| all.lose(indexed, user, operand));
            let texts = function.properties.iter().filter(|text| text.contains('@'));
            texts.for_each(|text| all.lose_in_text(indexed, user, text));
            all.add(indexed, function);
        }
        all
    }

    pub fn get(&self, name: &str) -> &Usage {
        self.by_name.get(name).unwrap_or(&self.unused)
    }

    /// Whether it is a *helper*: an internal function that others call, and that is only ever called by name.
    pub fn is_helper(&self, indexed: &Indexed, name: &str) -> bool {
        let usage = self.get(name);
        let is_own = |function: &Function| is_internal(&function.keywords) && indexed.is_exact(function);
        self.is_whole
            && indexed.function(name).is_some_and(|function| is_own(function))
            && !(usage.escapes || usage.is_compared || usage.is_called_oddly)
            && usage.accesses.is_empty()
            && usage.calls.iter().any(|site| &*site.function != name)
    }

    /// Whether it is an internal variable that only its listed accesses reach.
    pub fn is_private(&self, indexed: &Indexed, name: &str) -> bool {
        let usage = self.get(name);
        self.is_whole
            && !(usage.escapes || usage.is_called_oddly || usage.has_volatile_access)
            && indexed.global(name).is_some_and(|global| {
                matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant)
                    && is_internal(&global.keywords)
                    && global.init.is_some()
                    && !has_word(&global.keywords, "externally_initialized")
                    && !has_word(&global.properties, "section")
            })
    }

    /// Whether no run of this module depends on the symbol's address.
    pub fn ignores_address(&self, name: &str) -> bool {
        let usage = self.get(name);
        self.is_whole && !(usage.escapes || usage.is_compared || usage.has_volatile_access)
    }

    fn entry(&mut self, name: &Name) -> &mut Usage {
        self.by_name.entry(name.clone()).or_default()
    }

    fn lose_one(&mut self, user: Option<&Name>, name: &Name) {
        self.entry(name).escapes = true;
        match user {
            Some(user) => self.entry(name).users.insert(user.clone()),
            None => self.pinned.insert(name.clone()),
        };
    }

    fn lose(&mut self, indexed: &Indexed, user: Option<&Name>, operand: &Operand) {
        each_leaf(operand, &mut |leaf| match leaf {
            Value::Global(name) => self.lose_one(user, name),
            Value::Other(text) => self.lose_in_text(indexed, user, text),
            Value::Asm(asm) => self.lose_in_text(indexed, user, &String::from_utf8_lossy(&asm.text)),
            _ => {}
        });
    }

    fn lose_in_text(&mut self, indexed: &Indexed, user: Option<&Name>, text: &str) {
        indexed
            .names()
            .filter(|name| !text.is_empty() && may_name(text, name))
            .for_each(|name| self.lose_one(user, name));
    }

    fn add(&mut self, indexed: &Indexed, function: &Function) {
        let derived = derived(indexed, function);
        for (at, inst) in function.positions() {
            let site = || Site { function: function.name.clone(), at };
            let (call, operands) = (inst.op.call(), inst.op.operands());
            let must_be_tail = call.is_some_and(|call| call.tail == Some(Tail::MustTail));
            if must_be_tail {
                self.entry(&function.name).is_called_oddly = true;
            }
            for (index, operand) in operands.iter().enumerate() {
                let places = places(indexed, &derived, operand);
                if places.is_empty() || !is_followed(operand) {
                    self.lose(indexed, Some(&function.name), operand);
                }
                for (name, offset) in places {
                    let usage = self.entry(&name);
                    usage.users.insert(function.name.clone());
                    let (reads, writes) = match (&inst.op, call) {
                        _ if passes_on(&inst.op) => continue,
                        (Op::ICmp { .. }, _) => {
                            usage.is_compared = true;
                            continue;
                        }
                        (_, Some(call)) if index + 1 == operands.len() => {
                            match indexed.callee(call).is_some() && !must_be_tail {
                                true => usage.calls.push(site()),
                                false => usage.is_called_oddly = true,
                            }
                            continue;
                        }
                        (Op::Load { .. }, _) => (true, false),
                        (Op::Store { .. }, _) if index == 1 => (false, true),
                        (Op::AtomicRmw { .. } | Op::CmpXchg { .. }, _) if index == 0 => (true, true),
                        (_, Some(call)) if is_transfer(call) && index < 2 => (index == 1, index == 0),
                        _ => {
                            usage.escapes = true;
                            continue;
                        }
                    };
                    usage.has_volatile_access |= is_volatile(inst);
                    usage.accesses.push(Access { site: site(), offset, reads, writes });
                }
            }
        }
    }
}

/// Whether [`places`] accounts for every symbol in an operand.
fn is_followed(operand: &Operand) -> bool {
    let Value::Expr(op) = &operand.value else { return true };
    match &**op {
        Op::GetElementPtr { base, indices, .. } => {
            is_followed(base) && indices.iter().all(|index| index.as_u64().is_some())
        }
        Op::Cast { op: CastOp::AddrSpaceCast, value, .. } => is_followed(value),
        _ => false,
    }
}

/// Whether the result points where an operand does, and nothing else comes of that operand.
pub(crate) fn passes_on(op: &Op) -> bool {
    match op {
        Op::GetElementPtr { .. } | Op::Phi { .. } | Op::Select { .. } | Op::Cast { op: CastOp::AddrSpaceCast, .. } => {
            true
        }
        Op::Call(call) => calls(call, "threadlocal.address"),
        _ => false,
    }
}

/// The symbols that an operand may point into.
fn places(indexed: &Indexed, derived: &FxHashMap<ValueId, Places>, operand: &Operand) -> Places {
    match &operand.value {
        Value::Global(name) => [(name.clone(), Some(0))].into(),
        Value::Local(value) => derived.get(value).cloned().unwrap_or_default(),
        Value::Expr(op) if is_followed(operand) => made_by(indexed, derived, op),
        _ => Places::new(),
    }
}

fn made_by(indexed: &Indexed, derived: &FxHashMap<ValueId, Places>, op: &Op) -> Places {
    let (operands, step) = match op {
        Op::Call(call) => (call.args.iter().collect(), Some(0)),
        _ => (op.operands(), indexed.offset(op)),
    };
    let mut all: Places = operands.into_iter().flat_map(|operand| places(indexed, derived, operand)).collect();
    all.iter_mut().for_each(|(_, offset)| *offset = offset.zip(step).map(|(start, step)| start + step));
    all.sort();
    all.dedup();
    all
}

fn derived(indexed: &Indexed, function: &Function) -> FxHashMap<ValueId, Places> {
    let mut derived = FxHashMap::<ValueId, Places>::default();
    let carriers: Vec<_> = function.insts().filter(|inst| passes_on(&inst.op)).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for inst in &carriers {
            let (Some(value), found) = (inst.result, made_by(indexed, &derived, &inst.op)) else { continue };
            if found.len() > derived.get(&value).map_or(0, Places::len) {
                derived.insert(value, found);
                has_changed = true;
            }
        }
    }
    derived
}
