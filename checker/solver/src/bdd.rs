//! Reduced ordered binary decision diagrams with complemented edges.
//!
//! With the bits of all words interleaved, most significant on top, sums and comparisons have diagrams linear in the
//! width, where SAT takes time quadratic or worse. Nothing is ever freed; work is limited instead.

use rustc_hash::FxHashMap;

/// A node's index, shifted left by one bit that negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bdd(u32);

impl Bdd {
    pub const FALSE: Bdd = Bdd(0);
    pub const TRUE: Bdd = Bdd(1);

    pub fn negated_if(self, negate: bool) -> Bdd {
        Bdd(self.0 ^ u32::from(negate))
    }

    pub fn not(self) -> Bdd {
        self.negated_if(true)
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

/// `low` is never negated. The terminal has level zero, and the root the highest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    level: u32,
    low: Bdd,
    high: Bdd,
}

pub struct Diagrams {
    nodes: Vec<Node>,
    unique: FxHashMap<Node, u32>,
    /// Recent results of `ite`, each after its three operands.
    cache: Vec<[Bdd; 4]>,
    pub steps: u64,
    /// Operations give up once `steps` is past this.
    pub limit: u64,
}

impl Diagrams {
    pub fn new() -> Diagrams {
        let terminal = Node { level: 0, low: Bdd::FALSE, high: Bdd::FALSE };
        Diagrams {
            nodes: vec![terminal],
            unique: FxHashMap::default(),
            cache: vec![[Bdd::FALSE; 4]; 1 << 10],
            steps: 0,
            limit: 0,
        }
    }

    /// The level is at least one.
    pub fn variable(&mut self, level: u32) -> Bdd {
        self.node(level, Bdd::FALSE, Bdd::TRUE)
    }

    fn level(&self, f: Bdd) -> u32 {
        self.nodes[f.0 as usize >> 1].level
    }

    fn cofactors(&self, f: Bdd, level: u32) -> (Bdd, Bdd) {
        let node = self.nodes[f.0 as usize >> 1];
        if node.level == level {
            (node.low.negated_if(f.is_negated()), node.high.negated_if(f.is_negated()))
        } else {
            (f, f)
        }
    }

    fn node(&mut self, level: u32, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        let negate = low.is_negated();
        let node = Node { level, low: low.negated_if(negate), high: high.negated_if(negate) };
        let index = *self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        });
        if self.nodes.len() > self.cache.len() {
            for entry in
                std::mem::replace(&mut self.cache, vec![[Bdd::FALSE; 4]; 2 * self.nodes.len().next_power_of_two()])
            {
                let slot = self.cache_slot(entry[0], entry[1], entry[2]);
                self.cache[slot] = entry;
            }
        }
        Bdd(index << 1).negated_if(negate)
    }

    fn cache_slot(&self, f: Bdd, g: Bdd, h: Bdd) -> usize {
        let mixed = [f, g, h].iter().fold(0u64, |hash, x| (hash ^ u64::from(x.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        (mixed >> 32) as usize & (self.cache.len() - 1)
    }

    pub fn and(&mut self, f: Bdd, g: Bdd) -> Option<Bdd> {
        self.ite(f, g, Bdd::FALSE)
    }

    pub fn xor(&mut self, f: Bdd, g: Bdd) -> Option<Bdd> {
        self.ite(f, g.not(), g)
    }

    /// If `f` then `g` else `h`. Recursion is at most as deep as there are levels.
    pub fn ite(&mut self, f: Bdd, g: Bdd, h: Bdd) -> Option<Bdd> {
        let (f, g, h) = if f.is_negated() { (f.not(), h, g) } else { (f, g, h) };
        let given = |arm: Bdd, value: Bdd| if arm.0 >> 1 == f.0 >> 1 { value.negated_if(arm != f) } else { arm };
        let (g, h) = (given(g, Bdd::TRUE), given(h, Bdd::FALSE));
        if f == Bdd::FALSE || g == h {
            return Some(h);
        }
        if g.0 < 2 && h.0 < 2 {
            return Some(f.negated_if(h == Bdd::TRUE));
        }
        let negate = h.is_negated();
        let (g, h) = (g.negated_if(negate), h.negated_if(negate));
        let entry = self.cache[self.cache_slot(f, g, h)];
        if entry[..3] == [f, g, h] {
            return Some(entry[3].negated_if(negate));
        }
        self.steps += 1;
        if self.steps > self.limit {
            return None;
        }
        let level = self.level(f).max(self.level(g)).max(self.level(h));
        let [(f0, f1), (g0, g1), (h0, h1)] =
            [self.cofactors(f, level), self.cofactors(g, level), self.cofactors(h, level)];
        let (low, high) = (self.ite(f0, g0, h0)?, self.ite(f1, g1, h1)?);
        let result = self.node(level, low, high);
        let slot = self.cache_slot(f, g, h);
        self.cache[slot] = [f, g, h, result];
        Some(result.negated_if(negate))
    }

    /// Changes as few of the values, indexed by level, as a greedy descent needs to make `f` true. It is not false.
    pub fn satisfy(&self, mut f: Bdd, values: &mut [bool]) {
        while f != Bdd::TRUE {
            let (level, (low, high)) = (self.level(f) as usize, self.cofactors(f, self.level(f)));
            values[level] = low == Bdd::FALSE || (values[level] && high != Bdd::FALSE);
            f = if values[level] { high } else { low };
        }
    }
}
