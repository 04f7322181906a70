//! The program around a function, as far as it is known without running anything.
//!
//! Functions that are to be compared run in one [`Environment`]: the same callers, callees and globals. Each is a
//! [`Subject`], which says how its own names and allocations map to the environment's.

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::DataLayout;
use tv_parser::ir::{Function, Global, GlobalKind, Name, Operand, Value as Written, ValueId};

use crate::annotations::calls::Binding;
use crate::annotations::effects::Effects;
use crate::annotations::linkage::{has_copies, may_be_displaced};
use crate::annotations::unit::Unit;
use crate::plan::Plan;
use crate::world::provenance;
use crate::world::spaces::Spaces;

/// The callers, callees and globals that functions run among.
pub struct Environment<'t> {
    pub layout: DataLayout,
    pub(crate) spaces: Spaces,
    /// The function as its callers know it. They pass arguments as it says, and keep the promises that it makes of them.
    pub declared: Unit<'t>,
    /// What its attributes let it do.
    pub bound: Effects,
    /// The same, with what it may do unseen. No callee does more.
    pub callee_bound: Effects,
    /// The globals and functions. A global's block is numbered by its place here.
    pub globals: Vec<Entity<'t>>,
    /// For some callees, all that they do in the calls that matter. `None` stands for calls through a pointer.
    pub callees: FxHashMap<Option<Name>, Effects>,
    /// The callees of which it is settled whether they are convergent, whatever a call says.
    pub convergent: FxHashMap<Name, bool>,
    /// The functions were lowered from Machine IR, whose memory and registers hold neither poison nor undef.
    pub is_machine_code: bool,
    pub focus: Focus,
}

/// What is worth modelling. All runs must agree on it, so it is drawn from all the functions that are to run.
#[derive(Default)]
pub struct Focus {
    /// For each parameter, whether the pointers based on it are told from others.
    pub tracked: Vec<bool>,
    /// Some parameter is `noalias`.
    pub has_exclusive_parameters: bool,
    /// Each plain write covers whole aligned units of this many bytes.
    pub finest_write: u64,
    /// Some memory is said not to change, so it matters which bytes a callee leaves alone.
    pub has_invariants: bool,
    /// The bindings that some call has, so that it matters which calls lack them.
    pub bindings: Vec<Binding>,
    /// Calls have gained the mark `convergent`, which asks for more than they need.
    pub gains_convergence: bool,
    /// More than one family of allocators is used.
    pub mixes_families: bool,
    /// Strands may run in any order, so an atomic read may find what a later one writes.
    pub has_parallel_strands: bool,
    /// Some pointer is laundered, so it matters which are not.
    pub launders: bool,
    /// Every function has a `ptrtoint`, so a callee of any may guess an address.
    pub all_expose: bool,
    /// Some pointer is given to `ptrtoaddr`, so it matters which are exposed.
    pub takes_addresses: bool,
    /// Some operation has a flag that permits rewrites, so it matters which operations round.
    pub rewrites_floats: bool,
    /// Some pointer is cast to another address space, so it matters how each space numbers its bytes.
    pub casts_spaces: bool,
    /// A volatile copy or fill has become other volatile accesses.
    pub expands_volatile: bool,
    /// Locals have been split, resized or added.
    pub locals_differ: bool,
    /// The callees whose calls have become fewer or more. LLVM may have folded those of the library.
    pub trends: FxHashMap<Name, Ordering>,
    /// Callees, each with effects that the target has widened at one of its calls.
    pub loosened: FxHashSet<(Option<Name>, Effects)>,
    /// The bounds of `!fpmath` that are told apart. A looser one counts as the nearest of these.
    pub accuracies: Vec<u64>,
}

#[derive(Clone, Copy)]
pub enum Entity<'t> {
    Variable(&'t Global),
    Function(&'t Function),
}

/// A function that runs in an environment.
pub struct Subject<'t> {
    /// Tells the runs in one world apart.
    pub id: usize,
    pub unit: Unit<'t>,
    pub(crate) plan: Rc<Plan<'t>>,
    /// The globals of its module, each with its place among the environment's.
    pub globals: FxHashMap<&'t str, (usize, Entity<'t>)>,
    pub slots: FxHashMap<ValueId, Slot>,
    /// The callees of which a repeated call is left out, where that can make no difference.
    pub merged_calls: FxHashSet<Name>,
}

/// An allocation site. Sites with one number make the same object in every run.
#[derive(Clone, Copy)]
pub struct Slot {
    pub number: usize,
    /// The allocation is taken to succeed, as LLVM takes one that it removes.
    pub succeeds: bool,
}

impl<'t> Environment<'t> {
    /// An environment with these globals, of whose callees nothing is known.
    pub fn new(declared: Unit<'t>, layout: DataLayout, globals: Vec<Entity<'t>>) -> Environment<'t> {
        let bound = Effects::of_function(declared.function).without_impossible_frees();
        Environment {
            spaces: Spaces::new(declared.module.triple.as_deref().unwrap_or(""), &layout),
            layout,
            declared,
            callee_bound: bound.clone().with_unseen(),
            bound,
            globals,
            callees: FxHashMap::default(),
            convergent: FxHashMap::default(),
            is_machine_code: false,
            focus: Focus::default(),
        }
    }

    /// The width of a flat address.
    pub fn address_bits(&self) -> u32 {
        self.spaces.flat_bits
    }

    /// The global with this block, and its place.
    pub fn with_block(&self, block: u32) -> Option<(usize, Entity<'t>)> {
        let index = block.checked_sub(provenance::GLOBAL)? as usize;
        Some((index, *self.globals.get(index)?))
    }

    /// Whether the calls of a function have become fewer or more.
    pub(crate) fn trend(&self, name: &str) -> Ordering {
        self.focus.trends.get(name).copied().unwrap_or(Ordering::Equal)
    }
}

impl<'t> Entity<'t> {
    pub fn keywords(self) -> &'t [Name] {
        match self {
            Entity::Variable(global) => &global.keywords,
            Entity::Function(function) => &function.keywords,
        }
    }

    pub fn name(self) -> &'t Name {
        match self {
            Entity::Variable(global) => &global.name,
            Entity::Function(function) => &function.name,
        }
    }

    /// `section "..."`, `comdat` and the like.
    pub fn properties(self) -> &'t [Name] {
        match self {
            Entity::Variable(global) => &global.properties,
            Entity::Function(function) => &function.properties,
        }
    }

    pub fn has(self, keyword: &str) -> bool {
        self.keywords().iter().any(|word| &**word == keyword)
    }

    pub fn is_defined(self) -> bool {
        match self {
            Entity::Variable(global) => global.init.is_some(),
            Entity::Function(function) => !function.is_declaration(),
        }
    }

    pub fn as_variable(self) -> Option<&'t Global> {
        if let Entity::Variable(global) = self { Some(global) } else { None }
    }

    pub fn as_function(self) -> Option<&'t Function> {
        if let Entity::Function(function) = self { Some(function) } else { None }
    }
}

impl<'t> Subject<'t> {
    /// A subject whose allocations have no slots.
    pub fn new(id: usize, unit: Unit<'t>, globals: FxHashMap<&'t str, (usize, Entity<'t>)>) -> Subject<'t> {
        let plan = Rc::new(Plan::new(unit.function));
        Subject { id, unit, plan, globals, slots: FxHashMap::default(), merged_calls: FxHashSet::default() }
    }

    /// The function of this name in its module, or the one that an alias of this name is sure to mean.
    pub fn function(&self, name: &str) -> Option<&'t Function> {
        match self.globals.get(name)?.1 {
            Entity::Function(function) => Some(function),
            Entity::Variable(alias) => match &self.aliasee(alias)?.value {
                Written::Global(name) => self.globals.get(&**name)?.1.as_function(),
                _ => None,
            },
        }
    }

    /// What an alias stands for. An alias names this module's definition, so that is `None` if a linker may put another
    /// in the place of either.
    pub(crate) fn aliasee(&self, alias: &'t Global) -> Option<&'t Operand> {
        let is_final = |entity: Entity| {
            let keywords = entity.keywords();
            !may_be_displaced(self.unit.module, keywords) && (!has_copies(keywords) || entity.has("unnamed_addr"))
        };
        let aliasee = alias.init.as_ref().filter(|_| alias.kind == GlobalKind::Alias)?;
        let (mut work, mut holds) = (vec![aliasee], is_final(Entity::Variable(alias)));
        while let Some(operand) = work.pop() {
            match &operand.value {
                Written::Global(name) => holds &= self.globals.get(&**name).is_some_and(|own| is_final(own.1)),
                Written::Expr(op) => work.extend(op.operands()),
                _ => {}
            }
        }
        holds.then_some(aliasee)
    }

    /// One of the environment's globals as its module has it, if it does.
    pub(crate) fn own(&self, index: usize, entity: Entity<'t>) -> Entity<'t> {
        let named = |name: &str| self.globals.get(name).filter(|own| own.0 == index).map(|own| own.1);
        let renamed =
            || self.globals.values().filter(|own| own.0 == index).map(|own| own.1).min_by_key(|own| own.name());
        named(entity.name()).or_else(renamed).unwrap_or(entity)
    }

    /// Whether it has a loop of its own.
    pub fn has_loops(&self) -> bool {
        !self.plan.loops.is_empty()
    }

    /// Whether the second of its loops lies within the first.
    pub fn encloses(&self, outer: usize, inner: usize) -> bool {
        self.plan.loops[outer].blocks.contains(&self.plan.loops[inner].header)
    }
}
