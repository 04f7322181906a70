//! The state at the cut of a summarised loop: taking it down, and replacing it with an arbitrary one.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use tv_parser::ir::{Op, ValueId};
use tv_term::{Bias, Term};

use super::Executor;
use crate::behaviour::ObjectKind;
use crate::memory::access::Pointer;
use crate::summary::{Carrier, Level, LoopOutline, Snapshot};
use crate::value::{Scalar, Value};
use crate::world::history::Happening;
use crate::world::nodes::Change;
use crate::world::symbols::Lifespan;
use crate::world::trips::Trips;
use crate::world::view::ObjectId;
use crate::world::{CLOCK_BITS, provenance};

/// Which object holds a pointer to which, and when.
type Held = Vec<((ObjectId, ObjectId), Term)>;

/// Bits of an opaque use of undef that pick its provenance.
const PROVENANCE_PICK: u32 = 8;

impl Executor<'_, '_, '_> {
    pub(super) fn snapshot(
        &mut self,
        outline: &LoopOutline,
        index: usize,
        registers: Vec<(ValueId, Value)>,
    ) -> Snapshot {
        let mirrors = &outline.schedule.mirrors;
        let mut values: BTreeMap<Carrier, Value> =
            registers.into_iter().map(|(register, value)| (Carrier::Register(register), value)).collect();
        for &scalar in values.values().flatten().filter(|scalar| scalar.provenance == Term::FALSE) {
            for local in self.memory.addressed_by(self.run, scalar).unwrap_or_default() {
                self.memory.expose_for_good(self.run, local);
            }
        }
        let mut state = vec![(Carrier::Clock, self.run.state.clock), (Carrier::Hidden, self.run.state.hidden)];
        let mut nodes = BTreeMap::new();
        for object in self.run.present() {
            let (id, region) = (self.run.out.objects[object].id, self.run.region(object));
            state.extend([(Carrier::Alive(id), region.alive), (Carrier::Escaped(id), region.escaped)]);
            nodes.insert(id, region.node);
        }
        values.extend(state.into_iter().map(|(carrier, term)| (carrier, Value::from_elem(Scalar::new(term), 1))));
        for (index, cell) in outline.class.cells.iter().enumerate().filter(|_| outline.carries_cells) {
            if let Some(&node) = nodes.get(&cell.object) {
                values.insert(Carrier::Cell(index), Value::from_elem(self.run.w.read_cell(node, cell), 1));
            }
        }
        let mirrored = mirrors.iter().filter_map(|(&phi, &load)| Some((phi, self.load_again(index, load)?))).collect();
        Snapshot {
            guard: self.run.state.guard,
            values,
            mirrored,
            nodes,
            sync: self.run.state.sync,
            frees: self.run.state.frees,
        }
    }

    /// What a plain load would give now, if its address is the same throughout a loop.
    fn load_again(&mut self, index: usize, load: ValueId) -> Option<Value> {
        let plan = self.run.frame.plan.clone();
        let (_, inst) = plan.definitions[load.0 as usize]?;
        let Op::Load { pointer: operand, access } = &inst.op else { return None };
        let within = |value: ValueId| {
            plan.definitions[value.0 as usize].is_some_and(|(home, _)| plan.loops[index].blocks.contains(&home))
        };
        if operand.as_local().is_some_and(|value| within(value) || self.run.frame.values[value.0 as usize].is_empty()) {
            return None;
        }
        let own = self.memory.pointer(self.run, inst, operand, &inst.ty, access).ok()?;
        let address = self.run.w.first_member(own.value);
        // Its alignment and its promises about aliasing hold only if it has really been executed.
        let executed = !within(load)
            && self.run.out.touches.iter().any(|touch| {
                Some(touch.at.step) == self.run.frame.steps[load.0 as usize]
                    && self.run.paths.implies(self.run.state.path, touch.guard)
            });
        let pointer = if executed { Pointer { value: address, ..own } } else { Pointer::new(address, own.space) };
        self.memory.read_value(self.run, pointer, &inst.ty).ok()
    }

    /// The pointers that objects hold, and the objects whose addresses have been taken as numbers.
    pub(crate) fn leaks(&self) -> (Held, BTreeSet<ObjectId>) {
        let id = |object: usize| self.run.out.objects[object].id;
        let held = self.memory.held.iter().map(|&(holder, object, when)| ((id(holder), id(object)), when));
        (held.collect(), self.run.out.objects.iter().filter(|object| object.exposed).map(|object| object.id).collect())
    }

    /// Makes unknown all that the outline says a loop changes.
    pub(super) fn start_step(&mut self, outline: &LoopOutline, index: usize, entry: &Snapshot) -> Snapshot {
        let class = outline.schedule.class;
        self.run.note_unseen_writes();
        let outer = self.run.w.symbols.begin(Lifespan::Step(class));
        self.forget_state(outline);
        self.forget_contents(outline, class);
        let (mut registers, mut cells) = (Vec::new(), Vec::new());
        for (&carrier, value) in entry.values.iter().filter(|(carrier, _)| carrier.is_value()) {
            let lanes =
                value.iter().enumerate().map(|(lane, &entry)| self.unknown(outline, index, carrier, lane, entry));
            let (value, flags): (Value, Vec<_>) = lanes.unzip();
            match carrier {
                Carrier::Register(register) => registers.push((register, value)),
                Carrier::Cell(cell) => {
                    self.fill_cell(outline, class, cell, value[0], &flags[0]);
                    cells.push((carrier, value));
                }
                _ => {}
            }
        }
        self.run.w.symbols.begin(outer);
        let mut start = self.snapshot(outline, index, registers);
        start.values.extend(cells.into_iter().chain(start.mirrored.clone()));
        start
    }

    fn forget_state(&mut self, outline: &LoopOutline) {
        let (t, schedule) = (self.run.t, &outline.schedule);
        let class = &outline.class;
        let unknown = |x: &Self, name: &str, width| {
            x.run.w.input(&format!("loop.{}.{name}", schedule.class), &[], width, Bias::Small)
        };
        // The highest keys are those of calls that are no events.
        let key = |x: &Self, name: &str| t.zext(unknown(x, name, CLOCK_BITS - 2), CLOCK_BITS);
        for &carrier in &class.changing {
            match carrier {
                Carrier::Clock => self.run.state.clock = key(self, &carrier.name()),
                Carrier::Hidden => self.run.state.hidden = key(self, &carrier.name()),
                Carrier::Alive(id) | Carrier::Escaped(id) => {
                    let Some(&object) = self.memory.objects.get(&id) else { continue };
                    let (now, revives) =
                        (unknown(self, &carrier.name(), 1), self.run.out.objects[object].kind == ObjectKind::Stack);
                    self.run.update(object, |region| match carrier {
                        Carrier::Escaped(_) => region.escaped = t.or(region.escaped, now),
                        _ => region.alive = if revives { now } else { t.and(region.alive, now) },
                    });
                }
                _ => {}
            }
        }
        if class.synchronises {
            self.run.state.sync =
                self.run.w.happened(self.run.state.sync, Term::TRUE, Happening::Synchronise(key(self, "sync")));
        }
        if class.frees {
            let happening = Happening::MayFree(key(self, "frees"), None);
            self.run.state.frees = self.run.w.happened(self.run.state.frees, Term::TRUE, happening);
        }
        for (holder, object) in &schedule.held {
            if let Some((&holder, &object)) = self.memory.objects.get(holder).zip(self.memory.objects.get(object)) {
                self.memory.held.retain(|held| (held.0, held.1) != (holder, object));
                self.memory.held.push((holder, object, Term::TRUE));
            }
        }
        for &object in schedule.exposed.iter().filter_map(|id| self.memory.objects.get(id)) {
            self.memory.expose_for_good(self.run, object);
        }
    }

    fn forget_contents(&mut self, outline: &LoopOutline, number: usize) {
        let class = &outline.class;
        for (id, writes) in &class.writes {
            let Some(&holder) = self.memory.objects.get(id) else { continue };
            let known = self.run.present().into_iter().skip(1).map(|object| {
                let held = self.memory.held.iter().any(|held| (held.0, held.1) == (holder, object));
                let certain = held || self.run.out.objects[object].exposed;
                self.run.known(object, if certain { Term::TRUE } else { self.run.region(object).escaped })
            });
            let known = known.filter(|known| known.when != Term::FALSE).sorted_by_key(|known| known.id).collect();
            let owner = if class.private.contains(id) { format!(".{}", outline.run) } else { String::new() };
            let name = format!("loop.{number}.memory{}{owner}", id.0).into();
            self.run.change(
                holder,
                Term::TRUE,
                Change::Trips(Trips { class: number, name, writes: writes.clone(), known }),
            );
        }
    }

    fn fill_cell(&mut self, outline: &LoopOutline, class: usize, index: usize, mut value: Scalar, poison: &[Term]) {
        let cell = &outline.class.cells[index];
        if value.provenance == Term::FALSE {
            // Until the first store, the cell may hold a pointer.
            value.provenance = self.run.w.outside_provenance(&format!("loop.{class}.cell{index}.block"), &[]);
        }
        let object = self.memory.objects[&cell.object];
        let node = self.run.w.write_cell(self.run.region(object).node, cell, value, poison);
        self.run.update(object, |region| region.node = node);
    }

    /// One scalar of a carrier at the start of a step, with the flags of which each makes it poison.
    fn unknown(
        &mut self,
        outline: &LoopOutline,
        index: usize,
        carrier: Carrier,
        lane: usize,
        entry: Scalar,
    ) -> (Scalar, Vec<Term>) {
        let (t, schedule) = (self.run.t, &outline.schedule);
        let (class, own_width) = (schedule.class, t.width(entry.bits));
        let twin = schedule.twins.get(&carrier).zip(outline.leader.as_ref());
        let (owner, levels, carrier, width) = match twin {
            Some((twin, (leader, levels))) => (leader.clone(), levels, twin.carrier, twin.width),
            None => (format!("{}{index}", outline.run), &schedule.levels, carrier, own_width),
        };
        let level = levels.get(&carrier).cloned().unwrap_or_default();
        let name = format!("loop.{class}.{owner}.{}.{lane}:{width}", carrier.name());
        let is_pointer = entry.provenance != Term::FALSE;
        let mut bits = match is_pointer {
            true => self.run.w.outside_address(&format!("{name}.address"), &[], width, 1),
            false => self.run.w.input(&name, &[], width, Bias::Edge),
        };
        let mut picks = Vec::new();
        if level.undef {
            // A set with poison in it is as good as poison, so its members need differ only in their bits.
            let member =
                self.run.w.opaque_member(bits, width + if level.undef_provenance { PROVENANCE_PICK } else { 0 });
            bits = t.xor(bits, t.trunc(member, width));
            picks.extend(level.undef_provenance.then_some(member));
        }
        let provenance = match is_pointer && !level.origins.is_empty() {
            true => self.unknown_provenance(&name, &level, &picks),
            false => entry.provenance,
        };
        let parts = if matches!(carrier, Carrier::Cell(_)) { width.div_ceil(8) } else { 1 };
        let flags = (0..parts).map(|part| self.run.w.flag(&format!("{name}.poison{part}"), &[])).collect_vec();
        let bits = twin.map_or(bits, |(twin, _)| twin.resize(t, bits, own_width));
        (Scalar { bits, poison: t.any(flags.iter().copied()), provenance }, flags)
    }

    fn unknown_provenance(&mut self, name: &str, level: &Level, key: &[Term]) -> Term {
        let t = self.run.t;
        let mut provenance = None;
        for (number, &origin) in level.origins.iter().enumerate() {
            let this = self.run.w.any_of_origin(origin, &format!("{name}.block"), key);
            let picked = |x: &Self| x.run.w.flag(&format!("{name}.origin{number}"), key);
            provenance = Some(provenance.map_or(this, |rest| t.ite(picked(self), this, rest)));
        }
        provenance.unwrap_or(provenance::none(t))
    }
}
