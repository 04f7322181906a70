//! Where the LangRef allows several behaviours, a run asks its [`Choices`] which to take.
//!
//! The choices of a program form a tree, and a `Choices` is a path in it. It starts as the path that takes the first
//! option everywhere, and [`Choices::advance`] steps through all the others, like an odometer.

/// The answers that one run gets.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Each answer, with the number of options that it was taken from.
    path: Vec<(u64, u64)>,
    next: usize,
    /// The state of a generator that answers beyond `path`; 0 to take the first option.
    random: u64,
}

/// The answers after so many are not kept, and so not enumerated.
const LONGEST_PATH: usize = 1 << 16;

impl Choices {
    /// A path that is taken at random.
    pub fn random(seed: u64) -> Choices {
        Choices { random: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1, ..Choices::default() }
    }

    /// Whether the last run had any choice.
    pub fn were_made(&self) -> bool {
        !self.path.is_empty()
    }

    /// Moves to the next path, for another run of the same program. False if there is none.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((taken, options)) = self.path.pop() {
            if taken + 1 < options {
                self.path.push((taken + 1, options));
                return true;
            }
        }
        false
    }

    /// A number below `options`.
    pub(crate) fn choose(&mut self, options: u64) -> u64 {
        self.next += 1;
        if let Some(&(taken, _)) = self.path.get(self.next - 1) {
            return taken;
        }
        self.random ^= self.random << 13;
        self.random ^= self.random >> 7;
        self.random ^= self.random << 17;
        let taken = (self.random >> 16) % options;
        if self.path.len() < LONGEST_PATH {
            self.path.push((taken, options));
        }
        taken
    }

    pub(crate) fn flip(&mut self) -> bool {
        self.choose(2) == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_is_taken_once() {
        let (mut choices, mut paths) = (Choices::default(), Vec::new());
        loop {
            paths.push(if choices.flip() { 10 + choices.choose(3) } else { 0 });
            if !choices.advance() {
                break;
            }
        }
        assert_eq!(paths, [0, 10, 11, 12]);
    }
}
