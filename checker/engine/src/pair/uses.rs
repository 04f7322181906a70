//! How a module uses one of its globals.

use rustc_hash::FxHashSet;
use tv_parser::ir::{Call, CastOp, Function, Inst, Module, Name, Op, Operand, Value as Written, ValueId};
use tv_semantics::annotations::calls::is;
use tv_semantics::annotations::linkage::may_name;
use tv_semantics::is_internal;

/// Who may come to hold a pointer to a global.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Only the instructions that name it.
    #[default]
    Private,
    /// It is handed on, but perhaps no further than the module.
    Unsure,
    Anyone,
}

/// How some functions use a global.
#[derive(Default)]
pub(crate) struct Uses<'t> {
    pub reads: usize,
    /// Each instruction that may write it, in its function.
    pub writes: Vec<(&'t Function, &'t Inst)>,
    pub reach: Reach,
    /// Its address is used for more than accesses and calls of it.
    pub shows_address: bool,
}

impl<'t> Uses<'t> {
    pub fn of(module: &'t Module, name: &str) -> Uses<'t> {
        let mut uses = Uses::default();
        for global in module.globals.iter().filter(|global| global.init.iter().any(|init| mentions(init, name))) {
            uses.show(if is_internal(&global.keywords) { Reach::Unsure } else { Reach::Anyone });
        }
        let texts = module.functions.iter().flat_map(|function| &function.properties);
        let mut texts = module
            .directives
            .iter()
            .filter(|line| line.starts_with("module"))
            .chain(texts.filter(|text| text.contains('@')));
        if texts.any(|text| may_name(text, name)) {
            uses.show(Reach::Anyone);
        }
        module.functions.iter().for_each(|function| uses.add(module, function, name));
        uses
    }

    pub fn within(module: &'t Module, function: &'t Function, name: &str) -> Uses<'t> {
        let mut uses = Uses::default();
        uses.add(module, function, name);
        uses
    }

    fn show(&mut self, reach: Reach) {
        (self.reach, self.shows_address) = (self.reach.max(reach), true);
    }

    fn add(&mut self, module: &Module, function: &'t Function, name: &str) {
        if !function.insts().flat_map(|inst| inst.op.operands()).any(|operand| mentions(operand, name)) {
            return;
        }
        let derived = Derived::of(function, name);
        for inst in function.insts() {
            let operands = inst.op.operands();
            let count = operands.iter().filter(|operand| derived.has(operand)).count();
            if operands.iter().any(|operand| mentions(operand, name) && !derived.has(operand)) {
                self.show(Reach::Anyone);
            }
            match &inst.op {
                _ if count == 0 || derived.is_made_by(&inst.op) => {}
                op if op.access().is_some_and(|access| access.volatile) => {
                    self.reach = Reach::Anyone;
                    self.shows_address |= matches!(op, Op::Store { value, .. } if derived.has(value));
                }
                Op::Load { .. } => self.reads += 1,
                Op::Store { pointer, .. } | Op::AtomicRmw { pointer, .. } | Op::CmpXchg { pointer, .. }
                    if count == 1 && derived.has(pointer) =>
                {
                    self.reads += usize::from(!matches!(inst.op, Op::Store { .. }));
                    self.writes.push((function, inst));
                }
                Op::ICmp { .. } => self.show(Reach::Private),
                op => match op.call() {
                    Some(call) if call.bundles.is_empty() => self.add_call(module, (function, inst), call, &derived),
                    _ => self.show(Reach::Anyone),
                },
            }
        }
    }

    fn add_call(&mut self, module: &Module, site: (&'t Function, &'t Inst), call: &Call, derived: &Derived) {
        let name = call.callee_name().unwrap_or_default();
        let is_transfer = ["memcpy", "memmove", "memset"].iter().any(|base| is(name, base));
        for index in (0..call.args.len()).filter(|&index| derived.has(&call.args[index])) {
            let may_keep_it = |callee: &Function| {
                let declared = callee.params.get(index).map(|param| &param.attrs);
                callee.is_declaration()
                    && !call.arg_attrs.get(index).into_iter().chain(declared).any(|attrs| attrs.has("captures"))
            };
            match index {
                0 if is_transfer => self.writes.push(site),
                _ if is_transfer => self.reads += 1,
                _ if module.function(name).is_none_or(|callee| may_keep_it(callee)) => self.show(Reach::Anyone),
                _ => self.show(Reach::Unsure),
            }
        }
    }
}

/// The values of one function that may point into a global.
struct Derived<'a> {
    name: &'a str,
    values: FxHashSet<ValueId>,
}

impl<'a> Derived<'a> {
    fn of(function: &Function, name: &'a str) -> Derived<'a> {
        let mut derived = Derived { name, values: FxHashSet::default() };
        loop {
            let known = derived.values.len();
            for inst in function.insts() {
                if derived.is_made_by(&inst.op) {
                    derived.values.extend(inst.result);
                }
            }
            if derived.values.len() == known {
                return derived;
            }
        }
    }

    fn has(&self, operand: &Operand) -> bool {
        match &operand.value {
            Written::Global(name) => &**name == self.name,
            Written::Local(id) => self.values.contains(id),
            Written::Expr(op) => self.is_made_by(op),
            _ => false,
        }
    }

    fn is_made_by(&self, op: &Op) -> bool {
        let passes_on = match op {
            Op::GetElementPtr { .. } | Op::Phi { .. } | Op::Select { .. } | Op::Freeze(_) => true,
            Op::Cast { op, .. } => matches!(op, CastOp::AddrSpaceCast | CastOp::BitCast),
            _ => op.call().and_then(Call::callee_name).is_some_and(|name| is(name, "threadlocal.address")),
        };
        passes_on && op.operands().into_iter().any(|operand| self.has(operand))
    }
}

/// Whether a constant may name a global.
pub(crate) fn mentions(operand: &Operand, name: &str) -> bool {
    let mut found = false;
    each_leaf(operand, &mut |leaf| {
        found |= match leaf {
            Written::Global(other) => &**other == name,
            Written::Other(text) => may_name(text, name),
            Written::Asm(asm) => may_name(&String::from_utf8_lossy(&asm.text), name),
            _ => false,
        }
    });
    found
}

/// Calls `found` with each global that a constant names.
pub(crate) fn each_global<'a>(operand: &'a Operand, found: &mut impl FnMut(&'a Name)) {
    each_leaf(operand, &mut |leaf| {
        if let Written::Global(name) = leaf {
            found(name);
        }
    });
}

fn each_leaf<'a>(operand: &'a Operand, found: &mut dyn FnMut(&'a Written)) {
    match &operand.value {
        Written::Aggregate(elements) => elements.iter().for_each(|element| each_leaf(element, found)),
        Written::Splat(element) => each_leaf(element, found),
        Written::Expr(op) => op.operands().into_iter().for_each(|operand| each_leaf(operand, found)),
        leaf => found(leaf),
    }
}
