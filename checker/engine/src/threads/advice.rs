//! Warnings and notes about a sync that has been lowered to a call.

use tv_parser::ir::{AttributeArg, Attributes, Inst, Op};

use crate::check::Check;
use crate::outcome::{Counterexample, Failure, Note, Place, Side};

/// Runtime entries that exist to order one thread's accesses after another's.
const RUNTIME_ENTRIES: &[&str] = &[
    "__cilkrts_sync",
    "__cilk_sync",
    "__cilk_sync_nothrow",
    "__kmpc_barrier",
    "__kmpc_omp_taskwait",
    "__kmpc_end_taskgroup",
    "__kmpc_critical",
    "__kmpc_end_critical",
    "GOMP_barrier",
    "GOMP_taskwait",
    "pthread_join",
    "pthread_barrier_wait",
    "pthread_cond_wait",
    "pthread_mutex_lock",
    "pthread_mutex_unlock",
    "thrd_join",
    "mtx_lock",
    "mtx_unlock",
];

/// Whether some attributes let a pass move accesses to ordinary memory across a call.
fn denies_effects(attrs: &Attributes) -> bool {
    let writes_all = match attrs.get("memory") {
        Some(AttributeArg::Words(words)) => {
            words.iter().any(|(label, access)| label.is_none() && &**access == "readwrite")
        }
        _ => true,
    };
    attrs.has("nosync") || !writes_all
}

/// The source's direct calls, each with its callee and whether it is declared not to synchronise.
fn calls<'a>(check: &Check<'a>) -> impl Iterator<Item = (&'a Inst, &'a str, bool)> {
    let (pair, unit) = (check.pair, check.pair.unit(Side::Src));
    unit.function.insts().filter_map(move |inst| {
        let call = inst.op.call()?;
        let name = call.callee_name()?;
        let is_denied = denies_effects(&call.attrs)
            || pair.function(Side::Src, name).is_some_and(|callee| denies_effects(&callee.attrs));
        Some((&**inst, name, is_denied))
    })
}

fn is_sync_fn(check: &Check, name: &str) -> bool {
    check.config.sync_fns.iter().any(|one| one == name)
}

pub(crate) fn calls_sync_fn(check: &Check) -> bool {
    !check.config.sync_fns.is_empty() && calls(check).any(|(_, name, _)| is_sync_fn(check, name))
}

pub(crate) fn warnings(check: &Check) -> Vec<Note> {
    let denied = calls(check)
        .filter(|(_, name, is_denied)| *is_denied && RUNTIME_ENTRIES.contains(name) && !is_sync_fn(check, name));
    let mut seen = Vec::new();
    let warnings = denied.filter(|(_, name, _)| !seen.contains(name) && { seen.push(name); true }).map(|(inst, name, _)| Note {
        message: format!(
            "`@{name}` is there to synchronise, but its attributes say that it does not, so accesses may move across it; \
             correct the declaration, or pass `--sync-fn {name}` to check what was meant"
        ),
        place: Some(Place::new(Side::Src, inst.span)),
    });
    warnings.collect()
}

/// Says what would have kept the access in its place.
pub(crate) fn teach(check: &Check, example: &mut Counterexample) {
    if example.kind != Failure::Threads {
        return;
    }
    let misdeclared = calls(check).find(|(_, name, is_denied)| *is_denied && is_sync_fn(check, name));
    let has_sync = check.pair.unit(Side::Src).function.insts().any(|inst| matches!(inst.op, Op::Sync { .. }));
    if let Some((_, name, _)) = misdeclared {
        example.notes.extend([
            format!(
                "the attributes of `@{name}` say that it leaves this memory alone, so the pass kept the rules: the bug is \
                 the declaration. Without `memory(...)` and `nosync`, a pass must assume that the call acquires and releases"
            ),
            "`volatile` is a fragile fix: it orders only volatile accesses with each other, so every plain access can still \
             cross the call, and it gives no happens-before edge with another thread"
                .into(),
            "if the sync is inlined, the child must end with a release and the parent follow its wait with `fence acquire`: \
             no later access may be hoisted above that fence, and each sees what the child wrote"
                .into(),
        ]);
    } else if has_sync {
        example.notes.push(
            "only a `sync` orders a child's accesses before those of its parent, so an access that conflicts with the child's \
             must stay on its side of the `detach` and the `sync`; making it `volatile` would order nothing"
                .into(),
        );
    }
}
