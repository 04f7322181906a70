//! Clauses and their watch lists, each kept in one flat array so that a small problem makes few allocations.

use std::num::NonZeroU32;
use std::ops::Range;

use super::Lit;

/// A clause's length and its `Header` stand before its literals.
const HEADER_WORDS: usize = 2;
/// Clauses of at most this glue are kept for ever, and those of at most `GOOD_GLUE` for longer than the rest.
const CORE_GLUE: u32 = 2;
const GOOD_GLUE: u32 = 6;

/// Where a clause's literals start, shifted left by one bit that tells whether there are just two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ClauseRef(NonZeroU32);

impl ClauseRef {
    pub fn is_binary(self) -> bool {
        self.0.get() & 1 == 1
    }

    fn start(self) -> usize {
        (self.0.get() >> 1) as usize
    }
}

#[derive(Clone, Copy)]
pub struct Watch {
    /// Another literal of the clause. While it is true the clause need not be read.
    pub blocker: Lit,
    pub clause: ClauseRef,
}

#[derive(Clone, Copy, Default)]
struct WatchList {
    start: u32,
    len: u32,
    capacity: u32,
}

#[derive(Clone, Copy)]
struct Header {
    /// How many decision levels a learned clause spanned; zero for an original clause.
    glue: u32,
    /// How many more reductions the clause survives unused.
    lives: u32,
}

impl Header {
    fn pack(self) -> Lit {
        Lit(self.glue << 2 | self.lives)
    }

    fn unpack(word: Lit) -> Header {
        Header { glue: word.0 >> 2, lives: word.0 & 3 }
    }

    fn refreshed(glue: u32) -> Header {
        Header { glue, lives: if glue <= GOOD_GLUE { 2 } else { 1 } }
    }
}

#[derive(Default)]
pub struct Clauses {
    words: Vec<Lit>,
    pub watches: Vec<Watch>,
    lists: Vec<WatchList>,
}

impl Clauses {
    pub fn add_var(&mut self) {
        self.lists.extend([WatchList::default(); 2]);
    }

    /// Watches the first two literals. Only a learned clause has a glue.
    pub fn add(&mut self, lits: &[Lit], glue: Option<u32>) -> ClauseRef {
        self.push(lits, Header::refreshed(glue.map_or(0, |glue| glue.max(1))))
    }

    #[inline]
    fn push(&mut self, lits: &[Lit], header: Header) -> ClauseRef {
        self.words.extend([Lit(lits.len() as u32), header.pack()]);
        let packed = u32::try_from(self.words.len() << 1).expect("clauses take less than 8 GiB");
        let clause = ClauseRef(NonZeroU32::new(packed | u32::from(lits.len() == 2)).expect("a header comes first"));
        self.words.extend_from_slice(lits);
        self.watch(lits[0], Watch { blocker: lits[1], clause });
        self.watch(lits[1], Watch { blocker: lits[0], clause });
        clause
    }

    #[inline]
    pub fn lits(&self, clause: ClauseRef) -> &[Lit] {
        &self.words[clause.start()..][..self.words[clause.start() - HEADER_WORDS].index()]
    }

    #[inline]
    pub fn lits_mut(&mut self, clause: ClauseRef) -> &mut [Lit] {
        let len = self.words[clause.start() - HEADER_WORDS].index();
        &mut self.words[clause.start()..][..len]
    }

    #[inline]
    pub fn note_use(&mut self, clause: ClauseRef) {
        let word = &mut self.words[clause.start() - 1];
        *word = Header::refreshed(Header::unpack(*word).glue).pack();
    }

    #[inline]
    pub fn watch_range(&self, lit: Lit) -> Range<usize> {
        let list = self.lists[lit.index()];
        list.start as usize..(list.start + list.len) as usize
    }

    #[inline]
    pub fn end_watches_at(&mut self, lit: Lit, end: usize) {
        let list = &mut self.lists[lit.index()];
        list.len = end as u32 - list.start;
    }

    /// Other literals' lists stay where they are.
    #[inline]
    pub fn watch(&mut self, lit: Lit, watch: Watch) {
        let list = &mut self.lists[lit.index()];
        if list.len == list.capacity {
            let (old, start) = (list.start as usize, self.watches.len());
            list.capacity = (2 * list.capacity).max(4);
            list.start = start as u32;
            self.watches.extend_from_within(old..old + list.len as usize);
            self.watches.resize(start + list.capacity as usize, watch);
        }
        self.watches[(list.start + list.len) as usize] = watch;
        list.len += 1;
    }

    /// Drops satisfied clauses, and the worse of the learned ones that have not been used of late. The values are
    /// those at level zero, fully propagated.
    pub fn reduce(&mut self, values: &[i8]) {
        let words = std::mem::take(&mut self.words);
        let mut clauses = Vec::new();
        let mut rest = &words[..];
        while let [len, header, tail @ ..] = rest {
            let (lits, after) = tail.split_at(len.index());
            if lits.iter().all(|lit| values[lit.index()] <= 0) {
                clauses.push((Header::unpack(*header), lits));
            }
            rest = after;
        }
        let is_stale = |header: Header| header.glue > CORE_GLUE && header.lives == 0;
        let mut stale: Vec<_> = clauses.iter().filter(|c| is_stale(c.0)).map(|c| (c.0.glue, c.1.len())).collect();
        let kept = stale.len() / 4;
        let worst_kept = if stale.is_empty() { (0, 0) } else { *stale.select_nth_unstable(kept).1 };
        for list in &mut self.lists {
            list.len = 0;
        }
        let mut open = Vec::new();
        for (header, lits) in clauses {
            if !is_stale(header) || (header.glue, lits.len()) < worst_kept {
                open.clear();
                open.extend(lits.iter().filter(|lit| values[lit.index()] == 0));
                self.push(
                    if open.len() < 2 { lits } else { &open },
                    Header { lives: header.lives.saturating_sub(1), ..header },
                );
            }
        }
    }
}
