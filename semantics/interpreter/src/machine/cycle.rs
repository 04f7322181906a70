//! Notices that a loop is endless, because it comes back to a state that it was in (Brent's algorithm).
//!
//! The state is a frame's registers. Memory is not compared: any change to what existed then rules a match out.

use crate::value::Value;

#[derive(Default)]
pub(super) struct Cycle {
    /// How many backward edges have been taken.
    edges: u64,
    saved: Option<Saved>,
}

struct Saved {
    /// The frame, by the time at which it began, and the edge's target.
    place: (u64, u32),
    time: u64,
    registers: Vec<Value>,
    lap: Lap,
}

/// What one lap of an endless loop does.
#[derive(Clone, Copy)]
pub(super) struct Lap {
    pub has_atomics: bool,
    /// Each of its backward edges closes a loop that must progress.
    pub must_progress: bool,
}

impl Cycle {
    /// Something has happened that the state does not show.
    pub fn forget(&mut self) {
        self.saved = None;
    }

    pub fn note_atomic(&mut self) {
        if let Some(saved) = &mut self.saved {
            saved.lap.has_atomics = true;
        }
    }

    /// Whether a backward edge has closed a cycle. `oldest_change` is the memory's.
    #[inline]
    pub fn closes(
        &mut self,
        place: (u64, u32),
        must_progress: bool,
        registers: &[Value],
        oldest_change: u64,
    ) -> Option<Lap> {
        let saved = self.saved.as_mut().filter(|saved| saved.place.0 == place.0 && saved.time < oldest_change)?;
        saved.lap.must_progress &= must_progress;
        (saved.place == place && saved.registers == registers).then_some(saved.lap)
    }

    /// Counts a backward edge, and says whether the state after it is to be saved.
    #[inline]
    pub fn is_due(&mut self) -> bool {
        self.edges += 1;
        self.edges >= 8 && self.edges.is_power_of_two()
    }

    pub fn save(&mut self, place: (u64, u32), time: u64, registers: &[Value]) {
        let lap = Lap { has_atomics: false, must_progress: true };
        self.saved = Some(Saved { place, time, registers: registers.to_vec(), lap });
    }
}
