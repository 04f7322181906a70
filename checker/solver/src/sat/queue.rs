//! The order of decisions: the variable that took part in a conflict most recently comes first.

use super::Var;

const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub struct Queue {
    /// The front is at the end. A moved variable leaves a stale entry behind.
    order: Vec<Var>,
    /// Each variable's live entry in `order`.
    position: Vec<u32>,
    live: usize,
    /// Every variable from here to the front is assigned.
    cursor: usize,
}

impl Queue {
    pub fn add_var(&mut self) {
        self.position.push(ABSENT);
    }

    #[inline]
    pub fn position(&self, var: Var) -> u32 {
        self.position[var as usize]
    }

    /// Keeps only these variables. Newcomers go to the front, in the order given.
    pub fn restrict(&mut self, vars: &[Var]) {
        let mut kept: Vec<Var> = vars.iter().copied().filter(|&var| self.position(var) != ABSENT).collect();
        kept.sort_unstable_by_key(|&var| self.position(var));
        kept.extend(vars.iter().filter(|&&var| self.position(var) == ABSENT));
        self.replace(kept);
    }

    fn replace(&mut self, order: Vec<Var>) {
        for &var in &self.order {
            self.position[var as usize] = ABSENT;
        }
        for (at, &var) in order.iter().enumerate() {
            self.position[var as usize] = at as u32;
        }
        (self.live, self.cursor) = (order.len(), order.len());
        self.order = order;
    }

    /// The variable must be assigned.
    pub fn move_to_front(&mut self, var: Var) {
        if self.order.len() > 2 * self.live + 1000 {
            let live = self.order.iter().enumerate().filter(|&(at, &var)| self.position(var) as usize == at);
            self.replace(live.map(|(_, &var)| var).collect());
        }
        self.position[var as usize] = self.order.len() as u32;
        self.order.push(var);
    }

    #[inline]
    pub fn unassigned(&mut self, var: Var) {
        self.cursor = self.cursor.max(self.position(var).wrapping_add(1) as usize);
    }

    pub fn next(&mut self, is_unassigned: impl Fn(Var) -> bool) -> Option<Var> {
        while let Some(at) = self.cursor.checked_sub(1) {
            let var = self.order[at];
            if self.position(var) as usize == at && is_unassigned(var) {
                return Some(var);
            }
            self.cursor = at;
        }
        None
    }
}
