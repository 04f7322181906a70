//! Conditions on a parameter: those that every caller meets, and those without which the body is undefined at once.

use tv_parser::ir::{Attribute, AttributeArg, Attributes, BlockId, Function, GlobalKind, Op, Operand, Value};
use tv_semantics::Arg;

use super::conditions::is_filter;
use super::indexed::{Indexed, calls, is_copied, is_volatile, may_be_null};
use super::pointers::{Origins, Pointers};
use super::usage::Usages;

/// So many instructions are looked through for the definition of one value.
const DEPTH: u32 = 6;

/// What is known of a value. Unless it is defined, it may be poison instead.
#[derive(Default)]
struct Known {
    is_defined: bool,
    is_nonnull: bool,
    align: u64,
    dereferenceable: u64,
}

impl Known {
    fn add(&mut self, function: &Function, ty: &tv_parser::ir::Type, attributes: &Attributes) {
        let bytes = attributes.int("dereferenceable").unwrap_or(0);
        self.is_defined |= attributes.has("noundef") || bytes > 0;
        self.is_nonnull |= attributes.has("nonnull") || bytes > 0 && !may_be_null(function, ty);
        // That of a vector is not spelled out where a call is expanded, so it must not vouch for itself.
        let align = attributes.int("align").filter(|_| matches!(ty, tv_parser::ir::Type::Ptr(_)));
        self.align = self.align.max(align.unwrap_or(1));
        self.dereferenceable = self.dereferenceable.max(bytes);
    }

    fn implies(&self, attribute: &Attribute) -> bool {
        match (&*attribute.name, &attribute.arg) {
            ("noundef", _) => self.is_defined,
            ("nonnull", _) => self.is_nonnull,
            ("align", AttributeArg::Ints(bytes)) => bytes[0] <= self.align,
            ("dereferenceable" | "dereferenceable_or_null", AttributeArg::Ints(bytes)) => {
                self.is_defined && bytes[0] <= self.dereferenceable
            }
            _ => false,
        }
    }
}

/// Whether a run in which the parameter breaks the condition is undefined before anyone can tell. `function` is of
/// `indexed`, whose attributes are all taken as given.
pub(super) fn is_demanded(indexed: &Indexed, function: &Function, param: usize, attribute: &Attribute) -> bool {
    let (Some(pointers), own) = (Pointers::of(indexed, function), function.param(param)) else { return false };
    let (mut known, mut covered, mut block) = (Known::default(), Vec::new(), Some(BlockId(0)));
    'walk: for _ in 0..function.blocks.len() {
        for inst in block.take().iter().flat_map(|&block| &function.block(block).insts) {
            let accessed = match &inst.op {
                Op::Load { pointer, .. } => Some((pointer, &inst.ty)),
                Op::Store { pointer, value, .. } => Some((pointer, &value.ty)),
                _ => None,
            };
            if let Some((pointer, ty)) = accessed.filter(|_| !is_volatile(inst))
                && let (Some((_, start)), Some(size @ 1..)) =
                    (pointers.distance(pointer).filter(|place| place.0 == param), indexed.stored_size(ty))
            {
                covered.push((start, start + size as i64));
                if start == 0 {
                    (known.is_defined, known.is_nonnull) = (true, !may_be_null(function, &own.ty));
                    known.align = known.align.max(inst.op.access().and_then(|access| access.align).unwrap_or(1));
                }
            }
            match (&inst.op, inst.op.call()) {
                (Op::CondBr { condition: value, .. } | Op::Switch { value, .. }, _) => {
                    known.is_defined |= *value == own
                }
                (Op::Br(next), _) => {
                    block = Some(*next);
                    continue 'walk;
                }
                (_, Some(call)) => {
                    for index in (0..call.args.len()).filter(|&index| call.args[index] == own) {
                        let all = || indexed.argument_attributes(call, index).filter(|one| !is_copied(one));
                        let is_binding = all().any(|one| one.has("noundef") || one.has("dereferenceable"));
                        all().filter(|_| is_binding).for_each(|one| known.add(function, &own.ty, one));
                    }
                }
                _ => {}
            }
            if !indexed.goes_on(inst) || inst.op.call().is_some_and(|call| calls(call, "lifetime.start")) {
                break 'walk;
            }
        }
    }
    covered.sort();
    let reach = covered.iter().fold(0, |end, &(start, stop)| if start <= end { end.max(stop) } else { end });
    known.dereferenceable = known.dereferenceable.max(reach as u64);
    !is_copied(&function.params[param].attrs) && known.implies(attribute)
}

/// Whether every call of a helper meets the condition.
pub(super) fn is_met(indexed: &Indexed, usages: &Usages, function: &Function, param: usize, new: &Attribute) -> bool {
    let own = &function.params[param].attrs;
    // These make poison of what is defined in the caller.
    let filters =
        |attributes: &Attributes, known: &Known| attributes.iter().filter(is_filter).any(|one| !known.implies(one));
    usages.is_helper(indexed, &function.name)
        && !is_copied(own)
        && usages.get(&function.name).calls.iter().all(|site| {
            let Some(caller) = indexed.function(&site.function) else { return false };
            let Some(call) = caller.inst(site.at).op.call() else { return false };
            let (arg, written) = (&call.args[param], &call.arg_attrs[param]);
            if &*new.name == "noalias" {
                let Some(pointers) = Pointers::of(indexed, caller) else { return false };
                let is_local = |arg: &&Operand| pointers.origins(arg).meets(Origins::LOCAL);
                let is_alloca = |other: &Operand| {
                    let at = other.as_local().and_then(|value| caller.definition(value));
                    at.is_some_and(|at| matches!(caller.inst(at).op, Op::Alloca { .. }))
                };
                let others = call.args.iter().enumerate().filter(|(index, _)| *index != param).map(|(_, other)| other);
                return pointers.origins(arg) == Origins::LOCAL
                    && !pointers.captured(Origins::LOCAL).intersects(Arg::KEEP)
                    && others.filter(is_local).all(|other| other != arg && is_alloca(other) && is_alloca(arg));
            }
            let mut known = known(indexed, caller, arg, DEPTH);
            known.is_defined &= !filters(written, &known);
            known.add(caller, &arg.ty, written);
            known.is_defined &= !filters(own, &known) || own.has("noundef") && &*new.name != "noundef";
            known.implies(new)
        })
}

fn known(indexed: &Indexed, function: &Function, operand: &Operand, depth: u32) -> Known {
    let mut known = Known::default();
    let object = |size: Option<u64>, align: Option<u64>| Known {
        is_defined: true,
        is_nonnull: !may_be_null(function, &operand.ty),
        align: align.unwrap_or(1),
        dereferenceable: size.unwrap_or(0),
    };
    let value = match &operand.value {
        Value::Bits(_) | Value::WideBits(_) | Value::Null | Value::Zero => return Known { is_defined: true, ..known },
        Value::Global(name) if !indexed.is_placed(name) => return known,
        Value::Global(name) => {
            let data = indexed.global(name).filter(|it| matches!(it.kind, GlobalKind::Variable | GlobalKind::Constant));
            return object(data.and_then(|global| indexed.size(&global.ty)), data.and_then(|global| global.align));
        }
        Value::Local(value) if depth > 0 => *value,
        _ => return known,
    };
    let Some(inst) = function.definition(value).map(|at| function.inst(at)) else {
        function.params.get(value.0 as usize).iter().for_each(|param| known.add(function, &operand.ty, &param.attrs));
        let stays = function.attrs.has("nofree") && function.attrs.has("nosync");
        return Known { dereferenceable: if stays { known.dereferenceable } else { 0 }, ..known };
    };
    match &inst.op {
        Op::Alloca { ty, count: None, align, .. } => {
            let mut all = function.insts().filter_map(|inst| inst.op.call());
            let may_be_dead =
                all.any(|call| calls(call, "stackrestore") || calls(call, "lifetime") && call.args.contains(operand));
            return object(indexed.size(ty).filter(|_| !may_be_dead), *align);
        }
        Op::Call(call) | Op::Invoke { call, .. } => {
            let all = [&call.ret_attrs].into_iter().chain(indexed.callee(call).map(|callee| &callee.ret_attrs));
            all.for_each(|attributes| known.add(function, &operand.ty, attributes));
            known.dereferenceable = 0;
        }
        Op::Load { .. } => known.is_defined = inst.metadata.iter().any(|one| &*one.kind == "noundef"),
        Op::Freeze(_) => known.is_defined = true,
        op if cannot_poison(op) => {
            known.is_defined = op.operands().iter().all(|one| self::known(indexed, function, one, depth - 1).is_defined)
        }
        _ => {}
    }
    known
}

fn cannot_poison(op: &Op) -> bool {
    use tv_parser::ir::{BinaryOp::*, CastOp::*, Flags};
    op.flags() == Flags::NONE
        && match op {
            Op::Binary { op, .. } => matches!(op, Add | Sub | Mul | And | Or | Xor | UDiv | URem | SDiv | SRem),
            Op::Cast { op, .. } => matches!(op, Trunc | ZExt | SExt),
            op => matches!(op, Op::ICmp { .. } | Op::Select { .. }),
        }
}
