//! A bar with the time left.

use std::time::{Duration, Instant};

const WIDTH: usize = 20;
/// An estimate from less work than this is not shown.
const WARM_UP: Duration = Duration::from_secs(2);

pub(super) struct Progress(Instant);

impl Progress {
    pub fn start() -> Progress {
        Progress(Instant::now())
    }

    /// `[####      ] 20%, 3 min left`, when this share of the work is done.
    pub fn at(&self, share: f64) -> String {
        bar(share.clamp(0.0, 1.0), self.0.elapsed())
    }
}

fn bar(share: f64, spent: Duration) -> String {
    let left = match (spent.as_secs_f64() * (1.0 - share) / share).ceil() as u64 {
        _ if spent < WARM_UP || share <= 0.0 => String::new(),
        seconds @ ..100 => format!(", {seconds} s left"),
        seconds @ ..6000 => format!(", {} min left", seconds.div_ceil(60)),
        seconds => format!(", {} h left", seconds.div_ceil(3600)),
    };
    format!("[{:WIDTH$}] {}%{left}", "#".repeat((WIDTH as f64 * share) as usize), (100.0 * share) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_takes_as_long_for_its_share() {
        assert_eq!(bar(0.25, Duration::from_secs(60)), "[#####               ] 25%, 3 min left");
        assert_eq!(bar(0.0, Duration::from_secs(60)), "[                    ] 0%");
    }
}
