//! Watches a pipeline on a module with many functions, a part at a time.
//!
//! Only a dump of a whole module says what its metadata and attributes are, and `opt` prints one around every pass on
//! every function. So a large module is cut into *parts*, each a few functions with what the pipeline may look at on
//! their behalf, and `opt` is watched on each. A part stands for a function only if `opt` ends with the same function
//! there as in the whole module. The other functions are watched in the whole module.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Filter;
use super::changes::Changes;
use super::history::{Event, Watched};
use super::listing::{Id, Listing, Others};
use super::survey::ONLY_FUNCTIONS;
use crate::error::Result;
use crate::pair::Selection;

/// A module with no more definitions than this is watched whole.
const FEW_FUNCTIONS: usize = 48;
/// A part is full at this many functions of its own, or this much of their text.
const PART_FUNCTIONS: usize = 32;
const PART_BYTES: usize = 16 << 10;

pub(in crate::cli) type Events = Box<dyn Iterator<Item = Result<Event>> + Send>;

/// What `filter` does to the selected functions of `input`, which is text or bitcode.
pub(in crate::cli) fn watch(filter: &Filter, input: Vec<u8>, selection: &Selection) -> Events {
    let Some(plan) = Plan::new(filter, &input, selection) else {
        return run(filter, &input, Watched::Selected(selection.clone()));
    };
    let (mut plan, mut input) = (plan, Some(input));
    let runs = std::iter::from_fn(move || {
        plan.next_part().or_else(|| {
            let (input, rest) = (input.take()?, std::mem::take(&mut plan.rest));
            (!rest.is_empty()).then(|| run(&printing_only(&plan.filter, &rest), &input, Watched::Spelled(rest)))
        })
    });
    Box::new(runs.flatten())
}

fn run(filter: &Filter, input: &[u8], watched: Watched) -> Events {
    match Changes::start(filter, input, watched) {
        Ok(changes) => Box::new(changes),
        Err(error) => Box::new([Err(error)].into_iter()),
    }
}

/// Spares `opt` the dumps around other functions, where a command line can name these.
fn printing_only(filter: &Filter, functions: &FxHashSet<String>) -> Filter {
    const LONGEST_ARGUMENT: usize = 100_000;
    let names = functions.iter().map(|spelled| spelled[1..].trim_matches('"')).sorted().collect_vec();
    let argument = format!("{ONLY_FUNCTIONS}{}", names.join(","));
    let is_plain = |name: &&str| !name.contains([',', '\\']) && !super::listing::is_number(name);
    let mut filter = filter.clone();
    filter.args.extend((argument.len() < LONGEST_ARGUMENT && names.iter().all(is_plain)).then_some(argument));
    filter
}

struct Plan {
    filter: Filter,
    /// The module as `opt` reads it, and as the pipeline leaves it.
    before: Listing,
    after: Listing,
    /// A pipeline of function passes sees no more of another function than its declaration.
    others: Others,
    /// For each symbol, those that a pass on modules must see together with it. An internal one goes with all its users.
    groups: Groups,
    /// The functions that no part has taken yet, last first, and the same as a set.
    waiting: Vec<Id>,
    is_waiting: FxHashSet<Id>,
    /// The functions that are left to the whole module.
    rest: FxHashSet<String>,
}

type Groups = FxHashMap<Id, Arc<Vec<Id>>>;

impl Plan {
    /// `None` if the module is best watched whole. That also shows where `opt` fails, if it does.
    fn new(filter: &Filter, input: &[u8], selection: &Selection) -> Option<Plan> {
        let is_small = match super::is_bitcode(input) {
            true => input.len() < PART_BYTES,
            false => {
                input.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"define")).count() <= FEW_FUNCTIONS
            }
        };
        if is_small {
            return None;
        }
        let before = listing_from(&filter.without_passes(), input.to_vec())?;
        let after = listing_from(filter, input.to_vec())?;
        let watched = Watched::Selected(selection.clone());
        let added = after.definitions().filter(|&id| before.find(after.spelled(id)).is_none());
        let rest = added.filter(|&id| watched.includes(&after, id)).map(|id| after.spelled(id).to_string()).collect();

        let others = if filter.has_only_function_passes() { Others::Declared } else { Others::Defined };
        let groups = if others == Others::Defined { groups(&before) } else { Groups::default() };
        // A function that may be discarded does best in the part of one that calls it.
        let waiting = before.definitions().filter(|&id| watched.includes(&before, id));
        let waiting = waiting.sorted_by_key(|&id| (others == Others::Defined && before.may_be_discarded(id), id));
        let waiting = waiting.rev().collect_vec();
        let is_waiting = waiting.iter().copied().collect();
        Some(Plan { filter: filter.clone(), before, after, others, groups, waiting, is_waiting, rest })
    }

    fn next_part(&mut self) -> Option<Events> {
        let (before, mut members, mut own, mut own_bytes) = (&self.before, FxHashSet::default(), Vec::new(), 0);
        let mut bytes = 0;
        while own.len() < PART_FUNCTIONS && own_bytes < PART_BYTES {
            let Some(root) = self.waiting.pop() else { break };
            let mut pending = Vec::from_iter(self.is_waiting.contains(&root).then_some(root));
            while let Some(id) = pending.pop() {
                if !members.insert(id) {
                    continue;
                }
                bytes += before.entry(id).len();
                if (id == root || before.may_be_discarded(id) || self.groups.contains_key(&id))
                    && self.is_waiting.remove(&id)
                {
                    own_bytes += before.entry(id).len();
                    own.push(id);
                }
                if self.others == Others::Defined {
                    pending.extend(before.references(id).filter(|&other| before.spelled(other).starts_with('@')));
                    // Each member leads to the first of its group, and that to them all.
                    pending
                        .extend(self.groups.get(&id).map_or(&[][..], |all| if all[0] == id { all } else { &all[..1] }));
                }
            }
            // Here a part is no cheaper than the whole.
            if bytes > before.text.len() / 2 {
                self.rest.extend(own.iter().map(|&id| before.spelled(id).to_string()));
                return Some(Box::new(std::iter::empty()));
            }
        }
        (!own.is_empty()).then(|| self.watch_part(&members.into_iter().collect_vec(), &own))
    }

    fn watch_part(&mut self, members: &[Id], own: &[Id]) -> Events {
        let (before, after) = (&self.before, &self.after);
        let result = |listing: &Listing, id: Id| {
            let found = listing.find(before.spelled(id)).filter(|&id| listing.is_definition(id))?;
            Some(listing.canonical(found, |other| listing.is_literal(other)).replacen(
                " weak_odr ",
                " linkonce_odr ",
                1,
            ))
        };
        // An inline function that other parts go on calling must not be dropped from this one.
        let text = before.cut(members, self.others, |id| {
            let is_kept =
                self.others == Others::Defined && own.contains(&id) && after.find(before.spelled(id)).is_some();
            let rest = before.entry(id).strip_prefix("define linkonce_odr ").filter(|_| is_kept)?;
            Some(format!("define weak_odr {rest}"))
        });
        let outcome = listing_from(&self.filter, text.clone().into_bytes());
        let agrees = |&id: &Id| outcome.as_ref().is_some_and(|outcome| result(outcome, id) == result(after, id));
        let (agreeing, differing): (Vec<Id>, Vec<Id>) = own.iter().copied().partition(agrees);
        // Of a function that is gone in the end, only its callers show that it was treated alike.
        let is_shown = |id: &Id| differing.is_empty() || after.find(before.spelled(*id)).is_some();
        let (shown, unshown): (Vec<Id>, Vec<Id>) = agreeing.into_iter().partition(is_shown);

        let spelled = |id: &Id| before.spelled(*id).to_string();
        self.rest.extend(differing.iter().chain(&unshown).map(spelled));
        let shown: FxHashSet<String> = shown.iter().map(spelled).collect();
        match shown.is_empty() {
            true => Box::new(std::iter::empty()),
            false => run(&printing_only(&self.filter, &shown), text.as_bytes(), Watched::Spelled(shown)),
        }
    }
}

fn listing_from(filter: &Filter, input: Vec<u8>) -> Option<Listing> {
    let output = filter.opt.run(filter.arguments().into_iter().chain(["-S".into()]), input).ok()?;
    let listing = Listing::new(String::from_utf8_lossy(&output).into_owned());
    let is_ir = listing.symbols().next().is_some();
    is_ir.then_some(listing)
}

/// The symbols that are joined by the use of an internal one. A symbol that stands alone has no group.
fn groups(listing: &Listing) -> Groups {
    let mut neighbours: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    for user in listing.symbols() {
        let is_shared = |&used: &Id| {
            listing.spelled(used).starts_with('@') && listing.is_internal(used) && !listing.is_literal(used)
        };
        for used in listing.references(user).filter(is_shared) {
            neighbours.entry(user).or_default().push(used);
            neighbours.entry(used).or_default().push(user);
        }
    }
    let mut groups = Groups::default();
    for first in listing.symbols() {
        let (mut pending, mut members) = (vec![first], Vec::new());
        while let Some(id) = pending.pop() {
            if let Some(others) = neighbours.remove(&id) {
                pending.extend(others);
                members.push(id);
            }
        }
        let members = Arc::new(members);
        groups.extend(members.iter().map(|&id| (id, members.clone())));
    }
    groups
}
