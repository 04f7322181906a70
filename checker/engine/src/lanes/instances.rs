//! Reduces a pair whose lanes communicate to a pair of ordinary functions, for a proof that follows one lane.
//!
//! The lanes that make a convergent call together are those that come to its site in the same trip of each loop around it.
//! So each such call gets a *label*, its site's number and those trips, and becomes an ordinary event. If every lane makes
//! the same events with the same labels on both sides, then each call has the same lanes, with the same operands, and so
//! the same answers. Which sites share a number is a guess: all that counts is that no two calls of one lane share a label.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{
    BinaryOp, BlockId, Bundle, Call, Flags, Function, Module, Name, Op, Operand, Type, Value, ValueId,
};
use tv_parser::{Builder, Cfg, Dominators, Position};
use tv_semantics::{communicates, tells_of_lane};

use crate::outcome::Side;
use crate::pair::Pair;

const NUMBER: Type = Type::Int(64);

/// A call among lanes.
struct Site<'a> {
    at: Position,
    callee: Option<&'a str>,
    /// The headers of the loops around it, the outermost first.
    loops: Vec<BlockId>,
    number: usize,
    /// Which trip it was of a loop that has been unrolled.
    copy: Option<usize>,
}

/// Each side's function with its calls labelled, in its module. `None` if there is nothing to label, or no way to.
pub(crate) fn labelled(pair: &Pair) -> Option<[(Module, Function); 2]> {
    let loops = [loops(pair.unit(Side::Src).function)?, loops(pair.unit(Side::Tgt).function)?];
    let mut sites = [sites(pair, Side::Src, &loops[0])?, sites(pair, Side::Tgt, &loops[1])?];
    number(&mut sites)?;
    let [ours, theirs] = Side::BOTH.map(|side| {
        let calls = pair.unit(side).function.insts().filter_map(|inst| inst.op.call());
        calls
            .filter(|call| tells_of_lane(&pair.env, pair.unit(side).module, call))
            .filter_map(Call::callee_name)
            .collect::<FxHashSet<_>>()
    });
    // A function's attributes may forbid it to ask.
    if !theirs.is_subset(&ours) || sites[0].is_empty() && ours.is_empty() {
        return None;
    }
    let own = ours.into_iter().sorted().filter_map(|name| pair.function(Side::Src, name)).collect_vec();
    Some(Side::BOTH.map(|side| {
        let (mut module, mut function) = (pair.unit(side).module.clone(), pair.unit(side).function.clone());
        label(&mut module, &mut function, &sites[side as usize], &loops[side as usize]);
        read_own_numbers(&mut module, &mut function, &own);
        module.set_function(function.clone());
        module.declare_callees();
        (module, function)
    }))
}

/// The blocks of each loop, by its header. `None` if a cycle has no header.
fn loops(function: &Function) -> Option<BTreeMap<BlockId, FxHashSet<BlockId>>> {
    let cfg = Cfg::of(function);
    let (dominators, mut seen, mut loops) = (Dominators::of(&cfg), FxHashSet::default(), BTreeMap::new());
    for &latch in cfg.reverse_postorder() {
        seen.insert(latch);
        for &header in cfg.successors(latch).iter().filter(|next| seen.contains(*next)) {
            dominators.dominates(header, latch).then_some(())?;
            let (blocks, mut work) =
                (loops.entry(header).or_insert_with(|| FxHashSet::from_iter([header])), vec![latch]);
            while let Some(block) = work.pop() {
                if cfg.is_reachable(block) && blocks.insert(block) {
                    work.extend(cfg.predecessors(block));
                }
            }
        }
    }
    Some(loops)
}

/// `None` if tokens or tasks decide which lanes meet.
fn sites<'a>(pair: &Pair<'a>, side: Side, loops: &BTreeMap<BlockId, FxHashSet<BlockId>>) -> Option<Vec<Site<'a>>> {
    let (unit, mut sites) = (pair.unit(side), Vec::new());
    for (at, inst) in unit.function.positions() {
        (inst.ty != Type::Token && !matches!(inst.op, Op::CallBr { .. })).then_some(())?;
        let Some(call) = inst.op.call().filter(|call| communicates(&pair.env, unit.module, call)) else { continue };
        let around = loops.iter().filter(|(_, blocks)| blocks.contains(&at.block));
        let loops = around.sorted_by_key(|(_, blocks)| blocks.len()).rev().map(|(&header, _)| header).collect();
        sites.push(Site { at, callee: call.callee_name(), loops, number: 0, copy: None });
    }
    Some(sites)
}

/// Pairs the sites of each callee in the order of the text. Those of one loop may have a copy for each trip.
fn number([ours, theirs]: &mut [Vec<Site>; 2]) -> Option<()> {
    ours.iter_mut().enumerate().for_each(|(number, site)| site.number = number);
    let before = ours.iter().into_group_map_by(|site| site.callee);
    for (callee, mut after) in theirs.iter_mut().into_group_map_by(|site| site.callee) {
        let before = before.get(&callee)?;
        let is_kept = |(ours, theirs): &(&&Site, &&mut Site)| ours.loops.len() == theirs.loops.len();
        let first = before.iter().zip(&after).take_while(is_kept).count();
        let last = before[first..].iter().rev().zip(after[first..].iter().rev()).take_while(is_kept).count();
        let (unrolled, copies) = (before.len() - first - last, after.len() - first - last);
        (unrolled > 0 || copies == 0).then_some(())?;
        for (index, site) in after.iter_mut().enumerate() {
            (site.number, site.copy) = match index.checked_sub(first) {
                None => (before[index].number, None),
                Some(past) if past < copies => (before[first + past % unrolled].number, Some(past / unrolled)),
                Some(past) => (before[first + unrolled + past - copies].number, None),
            };
        }
    }
    // Copies of one site have labels of one length, so that they differ in their last number.
    theirs
        .iter()
        .into_group_map_by(|site| site.number)
        .values()
        .all(|copies| copies.iter().map(|site| site.loops.len()).all_equal())
        .then_some(())
}

fn label(module: &mut Module, function: &mut Function, sites: &[Site], loops: &BTreeMap<BlockId, FxHashSet<BlockId>>) {
    let headers = sites.iter().flat_map(|site| &site.loops).unique();
    let trips: BTreeMap<BlockId, ValueId> = headers.map(|&header| (header, function.add_value("trip"))).collect();
    let constant = |number: usize| Operand::int(NUMBER, number as i64);
    let sites: FxHashMap<Position, &Site> = sites.iter().map(|site| (site.at, site)).collect();
    for at in function.positions().filter(|(_, inst)| inst.op.call().is_some()).map(|(at, _)| at).collect_vec() {
        let (Op::Call(call) | Op::Invoke { call, .. }) = &mut function.inst_mut(at).op else { continue };
        let call = Arc::make_mut(call);
        call.attrs = call.attrs.without("convergent");
        if let Some(site) = sites.get(&at) {
            let trips = site.loops.iter().map(|header| Operand::local(NUMBER, trips[header]));
            let operands = [constant(site.number)].into_iter().chain(trips).chain(site.copy.map(constant)).collect();
            call.bundles.push(Bundle { tag: "lanes".into(), operands });
            make_ordinary(module, call);
        }
    }
    let cfg = Cfg::of(function);
    for (header, trip) in trips {
        let mut b = Builder::at(function, function.after_phis(header));
        let next = b.binary(BinaryOp::Add, Flags::NONE, Operand::local(NUMBER, trip), constant(1));
        let value = |from: &BlockId| if loops[&header].contains(from) { next.clone() } else { constant(0) };
        let incoming = cfg.predecessors(header).iter().map(|from| (value(from), *from)).collect();
        let start = Position { block: header, index: 0 };
        Builder::at(function, start).phi(NUMBER, incoming);
        function.inst_mut(start).result = Some(trip);
    }
}

/// Makes a call one of an unknown function that is declared as its callee is.
fn make_ordinary(module: &mut Module, call: &mut Call) {
    let Some(callee) = call.callee_name().and_then(|name| module.function(name)) else { return };
    let Some(mut declaration) = Function::declaration_for(call) else { return };
    let name: Name = format!("in one lane {}", callee.name).into();
    (declaration.name, declaration.convention) = (name.clone(), callee.convention.clone());
    (declaration.attrs, declaration.ret_attrs) = (callee.attrs.without("convergent"), callee.ret_attrs.clone());
    declaration.params.iter_mut().zip(&callee.params).for_each(|(own, theirs)| own.attrs = theirs.attrs.clone());
    call.callee.value = Value::Global(name);
    module.set_function(declaration);
}

/// Makes the `intrinsics` that only tell a lane about itself ordinary too. A number that needs no argument is asked once.
fn read_own_numbers(module: &mut Module, function: &mut Function, intrinsics: &[&Function]) {
    let entry = function.after_phis(BlockId(0));
    let mut numbers: FxHashMap<&str, ValueId> = FxHashMap::default();
    for one in intrinsics.iter().filter(|one| one.params.is_empty() && matches!(one.ret, Type::Int(_))) {
        numbers.insert(&one.name, function.add_value("own"));
    }
    for at in function.positions().map(|(at, _)| at).collect_vec() {
        let (Op::Call(call) | Op::Invoke { call, .. }) = &mut function.inst_mut(at).op else { continue };
        let Some(intrinsic) = intrinsics.iter().find(|one| call.callee_name() == Some(&one.name)) else { continue };
        let call = Arc::make_mut(call);
        match numbers.get(&*intrinsic.name).filter(|_| call.bundles.is_empty()) {
            Some(&number) => {
                // What the call promises of its result stays.
                let args = vec![Operand::local(intrinsic.ret.clone(), number); 2];
                call.ret_attrs =
                    std::mem::replace(call, Call::direct("llvm.umax", intrinsic.ret.clone(), args)).ret_attrs;
            }
            None => make_ordinary(module, call),
        }
    }
    for one in intrinsics.iter().rev() {
        let Some(&number) = numbers.get(&*one.name) else { continue };
        if module.function(&one.name).is_none() {
            module.set_function(Function::clone(one));
        }
        let mut call = Call::direct(&one.name, one.ret.clone(), Vec::new());
        make_ordinary(module, &mut call);
        Builder::at(function, entry).push(Op::Call(Arc::new(call)));
        function.inst_mut(entry).result = Some(number);
    }
}
