//! The contexts that are tried for a scenario.
//!
//! A wrong rewrite loses an edge of happens-before or of the `seq_cst` order, or adds an access. So another thread
//! *receives* from the function, *probes* a location, and *sends* to the function; any of the three may be left out.
//! The probe is on a cell of the function's, or on a variable whose other access is by the caller, a callee or a
//! second thread. Store buffering has a family of its own.

use itertools::{Itertools, iproduct};

use crate::action::{Location, Order, Value};
use crate::context::{CallSite, Context, Op, Other};
use crate::scenario::{Cell, Scenario};

pub(crate) const DATA: Location = Location::new(Context::OWN, 4);
pub(crate) const MORE: Location = Location::new(Context::OWN + 4, 4);
pub(crate) const INBOX: Location = Location::new(Context::OWN + 8, 4);
pub(crate) const OUTBOX: Location = Location::new(Context::OWN + 12, 4);

fn one() -> Value {
    Value::int(1, 4)
}

/// A way for a thread to come after, or before, some point in the function.
#[derive(Clone, Default)]
struct Link {
    /// The thread's step.
    op: Option<Op>,
    /// The caller's step: after the call if the thread receives, before it if the thread sends.
    caller: Option<Op>,
    call: Option<CallSite>,
}

impl Link {
    fn by(op: Op) -> Link {
        Link { op: Some(op), ..Link::default() }
    }

    fn is_some(&self) -> bool {
        self.op.is_some() || self.call.is_some()
    }
}

impl Context {
    fn with_thread(mut self, receive: &Link, probe: &[Op], send: &Link) -> Context {
        let ops = receive.op.iter().chain(probe).chain(&send.op).cloned().collect();
        self.others.push(Other { ops, start: receive.call.clone(), join: send.call.clone() });
        self.before.extend(send.caller.clone());
        self.after.extend(receive.caller.clone());
        self
    }
}

impl Scenario {
    /// The smallest first.
    pub fn contexts(&self) -> Vec<Context> {
        let empty = Context { initial: self.initial.clone(), ..Context::default() };
        let (receives, sends, none) = (self.receives(), self.sends(), Link::default());
        let probes = self.probes();
        let mut all = vec![empty.clone()];

        for (probe, (site, call)) in iproduct!(&probes, &self.calls) {
            let is_allowed = match probe[..] {
                [Op::Load(location, _)] => call.reads.covers(location),
                [Op::Store(location, ..)] => call.writes.covers(location),
                _ => false,
            };
            if is_allowed {
                all.push(Context { callees: vec![(site.clone(), probe.clone())], ..empty.clone() });
            }
        }
        let or_none = |links: &[Link]| std::iter::once(none.clone()).chain(links.to_vec()).collect_vec();
        for (receive, probe, send) in iproduct!(&or_none(&receives), &probes, &or_none(&sends)) {
            if probe.len() == 1 || !(receive.is_some() || send.is_some()) {
                all.push(empty.clone().with_thread(receive, probe, send));
            }
        }

        let (write, read) = ([Op::Store(DATA, Order::Plain, one())], [Op::Load(DATA, Order::Plain)]);
        for (receive, send) in iproduct!(&receives, &sends) {
            all.push(empty.clone().with_thread(receive, &[], send));
            all.push(empty.clone().with_thread(&none, &write, send).with_thread(receive, &read, &none));
        }
        for send in &sends {
            let context = empty.clone().with_thread(&none, &write, send);
            all.push(Context { after: read.to_vec(), ..context.clone() });
            all.push(Context { after: vec![Op::Fence(Order::Acquire), read[0].clone()], ..context.clone() });
            for (site, _) in self.calls.iter().filter(|(_, call)| call.reads.covers(DATA)) {
                all.push(Context { callees: vec![(site.clone(), read.to_vec())], ..context.clone() });
            }
        }
        for receive in &receives {
            let context = empty.clone().with_thread(receive, &read, &none);
            all.push(Context { before: write.to_vec(), ..context.clone() });
            all.push(Context { before: vec![write[0].clone(), Op::Fence(Order::Release)], ..context.clone() });
            for (site, _) in self.calls.iter().filter(|(_, call)| call.writes.covers(DATA)) {
                all.push(Context { callees: vec![(site.clone(), write.to_vec())], ..context.clone() });
            }
        }
        if self.has_seq_cst {
            self.store_buffering(&empty, &mut all);
        }

        for (receive, cell) in iproduct!(&receives, self.cells.iter().filter(|cell| cell.may_be_freed)) {
            all.push(empty.clone().with_thread(receive, &[Op::Free(cell.location)], &none));
        }

        all.iter_mut().for_each(|context| self.supply_needs(context));
        let near =
            iproduct!(&self.scopes, &all).map(|(scope, context)| Context { distance: *scope, ..context.clone() });
        let near = near.collect_vec();
        all.extend(near);
        all.sort_by_cached_key(Context::size);
        all
    }

    fn atomic_cells(&self) -> impl Iterator<Item = &Cell> + Clone {
        self.cells.iter().filter(|cell| cell.order.is_coherent())
    }

    fn calls_that_synchronise(&self) -> impl Iterator<Item = Link> {
        let calls = self.calls.iter().filter(|(_, call)| call.synchronises);
        calls.map(|(site, _)| Link { call: Some(site.clone()), ..Link::default() })
    }

    fn receives(&self) -> Vec<Link> {
        let mut links = self.calls_that_synchronise().collect_vec();
        for cell in self.atomic_cells() {
            for value in &cell.written {
                links.push(Link::by(Op::Await(cell.location, Order::Acquire, value.clone())));
            }
            // An exchange can tell a write from the initial value that it equals: it takes a lock.
            for value in &cell.written {
                links.extend(cell.written.iter().chain(&cell.news).find(|other| *other != value).map(|other| {
                    let (location, expected) = (cell.location, Some(value.clone()));
                    Link::by(Op::Swap { location, order: Order::Acquire, value: other.clone(), expected })
                }));
            }
        }
        if self.has_fence {
            let caller = Some(Op::Store(OUTBOX, Order::Monotonic, one()));
            links.push(Link { caller, ..Link::by(Op::Await(OUTBOX, Order::Acquire, one())) });
        }
        links
    }

    fn sends(&self) -> Vec<Link> {
        let mut links = self.calls_that_synchronise().collect_vec();
        let confirmed = |location, value: &Value| Link {
            caller: Some(Op::Await(location, Order::Monotonic, value.clone())),
            ..Link::by(Op::Store(location, Order::Release, value.clone()))
        };
        for cell in self.atomic_cells().filter(|cell| cell.is_read) {
            links.extend(
                cell.news.iter().map(|value| Link::by(Op::Store(cell.location, Order::Release, value.clone()))),
            );
            // If the caller has seen the value then so has the function, even if it does not show it.
            links.extend(cell.news.first().map(|value| confirmed(cell.location, value)));
        }
        links.extend(self.has_fence.then(|| confirmed(INBOX, &one())));
        links
    }

    /// Loads come first: a race with one needs no more than the LangRef says.
    fn probes(&self) -> Vec<Vec<Op>> {
        let load = |cell: &Cell| Op::Load(cell.location, cell.order);
        let store = |cell: &Cell, value: &Value| Op::Store(cell.location, cell.order, value.clone());
        let mut probes = self.cells.iter().map(|cell| vec![load(cell)]).collect_vec();
        for cell in &self.cells {
            let values = if cell.order == Order::Plain { 2 } else { usize::MAX };
            probes.extend(cell.news.iter().take(values).map(|value| vec![store(cell, value)]));
        }
        for cell in self.atomic_cells() {
            probes.push(vec![load(cell), load(cell)]);
            probes.extend(
                cell.news.iter().permutations(2).take(2).map(|pair| vec![store(cell, pair[0]), store(cell, pair[1])]),
            );
            probes.extend(cell.news.first().map(|value| {
                vec![Op::Swap {
                    location: cell.location,
                    order: Order::Monotonic,
                    value: value.clone(),
                    expected: None,
                }]
            }));
        }
        probes
    }

    /// A thread that stores, fences and accesses another location. The caller stands in for what the function lacks.
    fn store_buffering(&self, empty: &Context, all: &mut Vec<Context>) {
        let store = |cell: &Cell| Some(Op::Store(cell.location, Order::SeqCst, cell.news.first()?.clone()));
        let written = self.atomic_cells().filter(|cell| !cell.written.is_empty());
        let firsts = self.atomic_cells().filter_map(store).map(Some).chain([None]);
        let loads = written.clone().map(|cell| Op::Load(cell.location, Order::SeqCst));
        let seconds = loads.chain(written.filter_map(store)).map(Some).chain([None]);
        for (first, second, order) in iproduct!(firsts, seconds, [Order::Monotonic, Order::SeqCst]) {
            let mut context = empty.clone();
            let first = first.unwrap_or_else(|| {
                context.after.push(Op::Load(MORE, order));
                Op::Store(MORE, Order::SeqCst, one())
            });
            let second = second.unwrap_or_else(|| {
                context.before.push(Op::Store(DATA, order, one()));
                Op::Load(DATA, Order::SeqCst)
            });
            context.others.push(Other { ops: vec![first, Op::Fence(Order::SeqCst), second], ..Other::default() });
            all.push(context);
        }
    }

    /// Adds a thread that writes what the function waits for, unless the context writes there already.
    fn supply_needs(&self, context: &mut Context) {
        let ops = context.others.iter().flat_map(|other| &other.ops);
        let is_written = |location| ops.clone().any(|op| matches!(op, Op::Store(at, ..) if *at == location));
        let missing = self.needed.iter().filter(|(location, _)| !is_written(*location));
        let ops = missing.map(|(location, value)| Op::Store(*location, Order::Release, value.clone())).collect_vec();
        if !ops.is_empty() {
            context.others.push(Other { ops, ..Other::default() });
        }
    }
}
