//! Reading a region: each write is skipped, taken or put under a condition, by what the two addresses say.

use num_bigint::BigUint;
use tv_term::{Bias, Bits, Term};

use super::nodes::{Change, Content, Entry, Given, Location, Node};
use super::view::Range;
use super::{World, provenance};
use crate::assumption::Assumption;
use crate::value::{Scalar, Value};
use crate::world::history::Permission;
use crate::world::nodes::Racing;
use crate::world::symbols::Owner;

/// Whether a read needs the provenance of its first byte.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Want {
    Bits,
    Provenance,
}

/// What a read asks for.
#[derive(Clone, Copy)]
struct Read {
    at: Location,
    size: u32,
    want: Want,
}

/// How a write bears on a read.
enum Overlap {
    Misses,
    /// The read lies within the write, this far into it, if the condition holds; and otherwise outside it.
    Within(Term, Term),
    /// Decide the bytes before and after this one apart.
    Split(u32),
}

impl World<'_> {
    /// The byte at a flat address, or at an offset into a local.
    pub fn byte_at(&mut self, node: Node, at: Term) -> Scalar {
        self.read(node, Location::at(at, 1), 1, Want::Provenance)
    }

    /// `size` bytes as one scalar, poison if any of them is.
    pub(crate) fn read(&mut self, node: Node, mut at: Location, size: u32, want: Want) -> Scalar {
        at.align = at.align.min(size.next_power_of_two().into());
        self.resolve(node, Read { at, size, want })
    }

    /// The same, for a plain read of the program's. Bytes that it has no permission for are undef by the LangRef. They
    /// are poison here unless memory holds none: no rewrite can tell, and a load may then move down past an acquire.
    pub(crate) fn plain_read(&mut self, node: Node, at: Location, size: u32, want: Want) -> Scalar {
        let (t, value) = (self.t, self.read(node, at, size, want));
        let Some(race) = at.race.filter(|race| self.has_atomics && !race.is_atomic) else { return value };
        let races = self.each_byte(at, size, race, |permission| permission.no_read);
        if !self.assumes(Assumption::NoPoisonInMemory) {
            return value.poison_if(t, t.any(races));
        }
        let mask = self.join_bytes(races.into_iter().map(|race| t.sext(race, 8)));
        Scalar { bits: self.raced(value.bits, mask), ..value }
    }

    fn each_byte(&mut self, at: Location, size: u32, race: Racing, pick: fn(Permission) -> Term) -> Vec<Term> {
        let (t, start) = (self.t, self.flat_of(at, race.base));
        let bytes = (0..size).map(|index| t.add(start, t.int(t.width(start), index.into())));
        bytes.map(|byte| t.and(race.shared, pick(self.permission(race.history, byte)))).collect()
    }

    /// What a read finds of the run's own write.
    fn reread(&mut self, value: Scalar, read: Read) -> Scalar {
        let Some(race) = read.at.race.filter(|_| self.has_contention()) else { return value };
        let contended = self.each_byte(read.at, read.size, race, |permission| permission.contended);
        let mask = self.join_bytes(contended.into_iter().map(|byte| self.t.sext(byte, 8)));
        match self.memory.rereads.contains(&mask) {
            false if self.memory.has_all_rereads => return value,
            _ => self.memory.rereads.insert(mask),
        };
        Scalar { bits: self.raced(value.bits, mask), ..value }
    }

    /// Whether some read so far may see a racing write beside the run's own.
    pub fn has_rereads(&self) -> bool {
        !self.memory.rereads.is_empty()
    }

    /// Does something during which only the bytes that have been read so before are. Any other read finds the run's own
    /// write, which is one of the things that it may find.
    pub fn without_new_rereads<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.memory.has_all_rereads = true;
        let result = action(self);
        self.memory.has_all_rereads = false;
        if self.has_contention() {
            self.memory.reads.retain(|read, _| read.1.race.is_none());
        }
        result
    }

    fn resolve(&mut self, node: Node, read: Read) -> Scalar {
        let key = (node, read.at, read.size, read.want);
        if let Some(&known) = self.memory.reads.get(&key) {
            return known;
        }
        let value = if self.tick() { self.blank(Node::POISON, read) } else { self.walk(node, read) };
        self.memory.reads.insert(key, value);
        value
    }

    fn walk(&mut self, mut node: Node, read: Read) -> Scalar {
        let t = self.t;
        loop {
            node = self.skip_run(node, read);
            let Some((kind, _)) = self.entry(node) else { return self.blank(node, read) };
            let kind = kind.clone();
            let (before, change) = match &*kind {
                Entry::After(before, change) => (*before, change),
                Entry::Merge(pick, then, otherwise) => {
                    let (then, otherwise) = (self.resolve(*then, read), self.resolve(*otherwise, read));
                    return Scalar::select(t, *pick, then, otherwise);
                }
            };
            let hit = match change {
                Change::Write { at, size, content } => match self.overlap(read, at, *size) {
                    Overlap::Split(point) => return self.in_two(node, read, point),
                    Overlap::Within(hit, distance) if hit != Term::FALSE => {
                        let written = self.content(content, distance, read);
                        Some((hit, self.reread(written, read)))
                    }
                    _ => None,
                },
                Change::Free(range) if read.at.provenance.is_none() => {
                    Some((self.in_range(read.at, range), self.blank(Node::POISON, read)))
                }
                Change::Free(_) => None,
                Change::Spoil(range, _) if self.other_blocks(read.at.provenance, range.provenance) => None,
                Change::Spoil(..) | Change::Race(_) if read.size > 1 => return self.in_two(node, read, read.size / 2),
                Change::Spoil(range, key) => {
                    let written = self.flag("written", &[*key, self.flat_of(read.at, None)]);
                    Some((t.and(self.in_range(read.at, range), written), self.blank(Node::POISON, read)))
                }
                Change::Race(race) => {
                    let races = self.each_byte(read.at, 1, *race, |permission| permission.no_read)[0];
                    Some((races, self.blank(Node::POISON, read)))
                }
                Change::Trips(trips) => {
                    self.after_trips(trips, read.at, read.size, read.want).map(|value| (Term::TRUE, value))
                }
                Change::Havoc { given, within, partly } => {
                    let ranges = within.as_ref().map(|ranges| ranges.iter().map(|range| self.in_range(read.at, range)));
                    let mut hit = ranges.map_or(Term::TRUE, |hits| t.any(hits.collect::<Vec<_>>()));
                    if hit != Term::FALSE && *partly {
                        let start = self.flat_of(read.at, given.base);
                        let bytes = (0..read.size).map(|index| t.add(start, t.int(t.width(start), index.into())));
                        let bytes: Vec<Term> =
                            bytes.map(|byte| self.untouched(given.key.unwrap_or(Term::FALSE), byte)).collect();
                        let is_whole = bytes.iter().all(|&byte| t.is_const(byte) && byte == bytes[0]);
                        let kept = t.all(bytes);
                        if read.size > 1 && !is_whole {
                            let pieces = self.in_two(node, read, read.size / 2);
                            return match self.env.focus.has_invariants {
                                true => Scalar::select(t, kept, self.resolve(before, read), pieces),
                                false => pieces,
                            };
                        }
                        hit = t.and(hit, t.not(kept));
                    }
                    (hit != Term::FALSE).then(|| (hit, self.given(given, read)))
                }
                Change::Acquire(..) if read.size > 1 => return self.in_two(node, read, read.size / 2),
                Change::Acquire(given, history) => {
                    let address = self.flat_of(read.at, given.base);
                    Some((self.permission(*history, address).no_read, self.given(given, read)))
                }
            };
            match hit {
                Some((Term::TRUE, value)) => return value,
                Some((hit, value)) if hit != Term::FALSE => {
                    let older = self.resolve(before, read);
                    return Scalar::select(t, hit, value, older);
                }
                _ => node = before,
            }
        }
    }

    /// The latest node of a run of stores that may matter to the read.
    fn skip_run(&self, node: Node, read: Read) -> Node {
        let Some((_, Some(run))) = self.entry(node) else { return node };
        match self.grains(read.at.address, read.size.into()) {
            Some((base, grains)) if run.space == read.at.space && run.base == base => {
                grains.filter_map(|grain| run.latest.get(&grain).copied()).max().unwrap_or(run.floor)
            }
            _ => node,
        }
    }

    fn overlap(&mut self, read: Read, write: &Location, size: Term) -> Overlap {
        let t = self.t;
        let distance = match read.at.space == write.space {
            true => t.sub(read.at.address, write.address),
            false => t.sub(self.flat_of(read.at, None), self.flat_of(*write, None)),
        };
        let wanted = i64::from(read.size);
        let length = t.as_u64(size).and_then(|length| i64::try_from(length).ok());
        if let (Some(start), Some(length)) = (t.as_const(distance).and_then(|bits| bits.to_i64()), length) {
            return match start {
                _ if start >= length || start <= -wanted || length == 0 => Overlap::Misses,
                _ if start < 0 => Overlap::Split(-start as u32),
                _ if length - start < wanted => Overlap::Split((length - start) as u32),
                _ => Overlap::Within(Term::TRUE, distance),
            };
        }
        if self.never_alias(&read.at, write) {
            return Overlap::Misses;
        }
        // Pieces of this size are wholly inside the write or wholly outside.
        let zeros = |term| t.known_bits(term).0.not().trailing_zeros().min(16);
        let align = |at: &Location| at.align.trailing_zeros().max(zeros(at.address));
        let grain = 1 << align(&read.at).min(align(write)).max(zeros(distance)).min(zeros(size));
        if read.size > grain {
            return Overlap::Split((read.size / 2).next_multiple_of(grain));
        }
        if length == Some(wanted) && read.size == grain {
            let same = match read.at.space == write.space {
                true => t.eq(read.at.address, write.address),
                false => t.is_zero(distance),
            };
            return Overlap::Within(same, t.zero(t.width(distance)));
        }
        Overlap::Within(t.ult(distance, t.zext_or_trunc(size, t.width(distance))), distance)
    }

    /// Whether two accesses that overlapped would make the run undefined.
    pub(super) fn never_alias(&mut self, a: &Location, b: &Location) -> bool {
        let spaces = a.space.zip(b.space).is_some_and(|(a, b)| self.env.spaces.are_disjoint(a, b));
        spaces
            || self.memory.tags.are_disjoint(a.alias, b.alias).is_some()
            || self.other_blocks(a.provenance, b.provenance)
    }

    pub fn other_blocks(&mut self, a: Option<Term>, b: Option<Term>) -> bool {
        let Some((a, b)) = a.zip(b) else { return false };
        let (a, b) = (self.origins(a), self.origins(b));
        let named = |origin: &provenance::Origin| {
            origin.block.filter(|&block| *origin != provenance::Origin::ANY && block >= provenance::GLOBAL)
        };
        a.iter().all(|x| b.iter().all(|y| named(x).zip(named(y)).is_some_and(|(x, y)| x != y)))
    }

    fn in_range(&mut self, at: Location, range: &Range) -> Term {
        if self.other_blocks(at.provenance, range.provenance) {
            return Term::FALSE;
        }
        let (t, address) = (self.t, self.flat_of(at, None));
        t.all([range.when, t.ule(range.low, address), t.ult(address, range.high)])
    }

    fn flat_of(&self, at: Location, base: Option<Term>) -> Term {
        match (at.space, base) {
            (Some(space), _) => self.flat(space, at.address),
            (None, Some(base)) => self.t.add(base, at.address),
            (None, None) => at.address,
        }
    }

    pub(crate) fn advanced(&self, at: Location, bytes: u64) -> Location {
        let address = self.t.add(at.address, self.t.int(self.t.width(at.address), bytes));
        Location { address, align: 1 << (at.align | bytes).trailing_zeros(), ..at }
    }

    fn in_two(&mut self, node: Node, read: Read, point: u32) -> Scalar {
        let t = self.t;
        let first = self.read(node, read.at, point, read.want);
        let second = self.read(node, self.advanced(read.at, point.into()), read.size - point, Want::Bits);
        let mut parts = [first, second].map(|part| Value::from_elem(part, 1));
        self.separate(&mut parts);
        let [first, second] = parts.map(|part| part[0]);
        self.memory.punned |= read.want == Want::Provenance;
        let bits = match self.env.layout.big_endian() {
            true => t.concat(first.bits, second.bits),
            false => t.concat(second.bits, first.bits),
        };
        Scalar { bits, poison: t.or(first.poison, second.poison), provenance: first.provenance }
    }

    fn content(&mut self, content: &Content, distance: Term, read: Read) -> Scalar {
        let t = self.t;
        let width = 8 * read.size;
        let data = if read.want == Want::Bits { Term::FALSE } else { provenance::data(t) };
        match content {
            Content::Value(value) => {
                let whole = t.width(value.bits);
                self.memory.punned |= whole != width && provenance::is_data(t, value.provenance) != Term::TRUE;
                let part = |start: u32| {
                    let low = if self.env.layout.big_endian() { whole - width - 8 * start } else { 8 * start };
                    let provenance = if start == 0 && read.want == Want::Provenance { value.provenance } else { data };
                    Scalar { bits: t.extract(value.bits, low, width), poison: value.poison, provenance }
                };
                let last = (whole - width) / 8;
                if let Some(start) = t.as_u64(distance) {
                    return part(start.min(last.into()) as u32);
                }
                let step = read.size.next_power_of_two();
                let low = t.zext_or_trunc(distance, 32 - (last | 1).leading_zeros());
                (0..=last).step_by(step as usize).skip(1).fold(part(0), |rest, start| {
                    Scalar::select(t, t.eq(low, t.int(t.width(low), start.into())), part(start), rest)
                })
            }
            Content::Repeat(byte) => {
                let mut bytes = vec![Value::from_elem(*byte, 1); read.size as usize];
                self.separate(&mut bytes);
                let bits = self.join_bytes(bytes.iter().map(|byte| byte[0].bits));
                Scalar { bits, poison: t.any(bytes.iter().map(|byte| byte[0].poison)), provenance: data }
            }
            Content::Table(bytes) => {
                Scalar { bits: self.look_up(bytes, distance, read.size), poison: Term::FALSE, provenance: data }
            }
            Content::Copy(sources) => {
                let known = t.known_bits(distance).0.not().trailing_zeros().min(16);
                let mut value = None;
                for &(when, node, from) in sources.iter().rev() {
                    let address = t.add(from.address, t.zext_or_trunc(distance, t.width(from.address)));
                    let here = self.plain_read(
                        node,
                        Location { address, align: from.align.min(1 << known), ..from },
                        read.size,
                        read.want,
                    );
                    value = Some(value.map_or(here, |rest| Scalar::select(t, when, here, rest)));
                }
                value.unwrap_or_else(|| self.blank(Node::POISON, read))
            }
        }
    }

    /// The `size` bytes at `distance`, which is a constant or a multiple of the least power of two that holds them.
    ///
    /// The table is cut into rows, each one wide constant, so that its terms take little more room than its bytes. The
    /// high bits of the distance choose a row, and the low ones shift it.
    fn look_up(&self, table: &[u8], distance: Term, size: u32) -> Term {
        let t = self.t;
        if let Some(start) = t.as_u64(distance) {
            let byte = |index: u64| table.get(start.saturating_add(index) as usize).copied().unwrap_or(0);
            return self.join_bytes((0..size.into()).map(|index| t.int(8, byte(index).into())));
        }
        let length = size.next_power_of_two().max(128);
        let row = |bytes| t.constant(Bits::from_big(8 * length, BigUint::from_bytes_le(bytes)));
        let mut rows: Vec<Term> = table.chunks(length as usize).map(row).collect();
        let mut bit = length.ilog2();
        while rows.len() > 1 && bit < t.width(distance) {
            rows = rows.chunks(2).map(|two| t.ite(t.bit(distance, bit), two[two.len() - 1], two[0])).collect();
            bit += 1;
        }
        let shift = t.concat(t.zext_or_trunc(distance, length.ilog2()), t.zero(3));
        let shifted = t.lshr(rows[0], t.zext(shift, 8 * length));
        self.join_bytes((0..size).map(|index| t.extract(shifted, 8 * index, 8)))
    }

    fn blank(&mut self, node: Node, read: Read) -> Scalar {
        let t = self.t;
        let width = 8 * read.size;
        let provenance = match read.want {
            Want::Bits => Term::FALSE,
            Want::Provenance if node == Node::ZERO || self.env.is_machine_code => provenance::data(t),
            Want::Provenance => provenance::none(t),
        };
        match node {
            Node::INITIAL => self.given(&Given { key: None, base: None, known: [].into() }, read),
            Node::UNDEF if self.env.is_machine_code => {
                let byte = |index: u32| t.add(read.at.address, t.int(t.width(read.at.address), index.into()));
                let junk =
                    (0..read.size).map(|index| self.input("junk", &[t.zext_or_trunc(byte(index), 64)], 8, Bias::Edge));
                Scalar { bits: self.join_bytes(junk), poison: Term::FALSE, provenance }
            }
            Node::UNDEF => Scalar { bits: self.undef(width), poison: Term::FALSE, provenance },
            _ => Scalar { bits: t.zero(width), poison: t.bool(node == Node::POISON), provenance },
        }
    }

    fn given(&mut self, given: &Given, read: Read) -> Scalar {
        let t = self.t;
        let (name, owner) = if given.key.is_some() { ("after", Owner::Callee) } else { ("memory", Owner::Memory) };
        let start = self.flat_of(read.at, given.base);
        let keys: Vec<Vec<Term>> = (0..read.size)
            .map(|index| given.key.into_iter().chain([t.add(start, t.int(t.width(start), index.into()))]).collect())
            .collect();
        let outer = self.symbols.owner.replace(owner);
        let mut bits = self.join_bytes(keys.iter().map(|key| self.input(name, key, 8, Bias::Edge)));
        if self.setup.undef_answers {
            let mut mask = self.join_bytes(keys.iter().map(|key| self.undef_mask(name, key, 8)));
            if self.assumes(Assumption::WholeUndef) {
                mask = t.sext(t.not(t.is_zero(mask)), t.width(bits));
            }
            bits = self.undef_in(bits, mask);
        }
        let provenance = match read.want {
            Want::Bits => Term::FALSE,
            Want::Provenance if self.env.is_machine_code => provenance::data(t),
            Want::Provenance => self.given_provenance(name, &keys[0], &given.known),
        };
        let poisoned = keys.iter().filter(|_| !self.assumes(Assumption::NoPoisonInMemory));
        let poison = t.any(poisoned.map(|key| self.poison_flag(name, key)));
        self.symbols.owner.set(outer);
        Scalar { bits, poison, provenance }
    }

    /// The number that some bytes make, given in the order of their addresses.
    pub(crate) fn join_bytes(&self, bytes: impl Iterator<Item = Term>) -> Term {
        let (t, big_endian) = (self.t, self.env.layout.big_endian());
        let join = |earlier, later| if big_endian { t.concat(earlier, later) } else { t.concat(later, earlier) };
        bytes.reduce(join).expect("a read has at least one byte")
    }
}
