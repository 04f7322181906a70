//! Small patterns, enumerated.
//!
//! A random function seldom holds the two or three instructions that a fold matches, with the flags and constants that
//! make it wrong. Here the *shapes* are listed, and consecutive numbers go through each list in a scattered order and
//! then begin again. Each visit draws the types, flags, operands and constants anew.

mod body;
mod chains;
mod effects;
mod expression;
mod idioms;
mod operations;

use fastrand::Rng;

use super::Dialect;
pub(super) use body::{suffix, untyped};
use chains::{ALL, COMMON, Chains};
use idioms::IDIOMS;
use operations::{OPERATIONS, Tree};

#[derive(Clone, Copy)]
enum List {
    Singles,
    Kindred,
    Pairs(&'static std::sync::LazyLock<Chains>),
    Triples(&'static std::sync::LazyLock<Chains>),
    Idioms,
    Effects,
}

/// How many of each [`PERIOD`] consecutive patterns come from each list.
static SHARES: [(u64, List); 8] = [
    (1, List::Singles),
    (1, List::Kindred),
    (3, List::Pairs(&COMMON)),
    (2, List::Pairs(&ALL)),
    (2, List::Triples(&COMMON)),
    (1, List::Triples(&ALL)),
    (4, List::Idioms),
    (2, List::Effects),
];
const PERIOD: u64 = 16;
/// A prime above the length of every list, so that steps of this size come to each entry once.
const STRIDE: u128 = 2_654_435_761;
/// The types are drawn this often before a shape counts as one that has none, such as an `fpext` of two more.
const ATTEMPTS: usize = 64;

/// The module with the pattern of this number, which `seed` fills in.
pub(super) fn pattern(number: u64, dialect: Dialect, name: &str, seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let mut turns = SHARES.iter().flat_map(|&(share, list)| (0..share).map(move |turn| (share, turn, list)));
    let (share, turn, list) = turns.nth((number % PERIOD) as usize).expect("the shares add up to the period");
    let among = |count: u64| (u128::from(number / PERIOD * share + turn) * STRIDE % u128::from(count)) as u64;
    let mut tree = match list {
        List::Singles => Tree::of(&OPERATIONS[among(OPERATIONS.len() as u64) as usize]),
        List::Kindred => ALL.pair(ALL.kindred()[among(ALL.kindred().len() as u64) as usize]),
        List::Pairs(chains) => chains.pair(among(chains.pairs())),
        List::Triples(chains) => chains.triple(among(chains.triples())),
        List::Idioms => idioms::read(IDIOMS[among(IDIOMS.len() as u64) as usize], rng),
        List::Effects => return effects::write(among(effects::SEQUENCES), dialect, name, rng),
    };
    loop {
        if let Some(text) = (0..ATTEMPTS).find_map(|_| expression::write(&tree, dialect, name, rng)) {
            return text;
        }
        tree = COMMON.pair(rng.u64(..COMMON.pairs()));
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn spelled(tree: &Tree) -> String {
        match tree {
            Tree::Apply(operation, operands) => {
                format!("{}({})", operation.name, operands.iter().map(spelled).join(","))
            }
            _ => "_".into(),
        }
    }

    #[test]
    fn each_chain_has_one_number() {
        let triples = (0..COMMON.triples()).map(|number| spelled(&COMMON.triple(number))).collect_vec();
        assert!(triples.iter().all_unique() && OPERATIONS.iter().map(|operation| operation.name).all_unique());
        for wanted in ["slt(add(shl(_,_),_),_)", "select(eq(_,_),_,neg(_))", "fadd(fneg(_),fmul(_,_))"] {
            assert!(triples.iter().any(|triple| triple == wanted), "{wanted}");
        }
        assert!(u128::from(ALL.triples()) < STRIDE && SHARES.iter().map(|(share, _)| share).sum::<u64>() == PERIOD);
    }

    #[test]
    fn every_idiom_is_well_formed() {
        let rng = &mut Rng::with_seed(1);
        for idiom in IDIOMS.iter().dedup() {
            let text =
                (0..ATTEMPTS).find_map(|_| expression::write(&idioms::read(idiom, rng), Dialect::Current, "f", rng));
            crate::parse(&text.expect(idiom)).expect(idiom);
        }
    }
}
