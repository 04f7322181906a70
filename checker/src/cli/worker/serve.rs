//! The worker's own side.

use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::channel;

use super::{Answer, Order, Reply, Sent};
use crate::catalogue::Catalogue;
use crate::cli::{Status, console, exit};
use crate::error::{Error, Result};
use crate::pair::{Pair, Subject};
use crate::watchdog;

pub(in crate::cli) fn main() -> Result<Status> {
    let (sender, orders) = channel();
    // The input ends when the parent does, however that came about, and even a check under way ends with it.
    std::thread::spawn(move || {
        let _ = std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        exit(Status::Success)
    });

    let (mut kept, mut at_rest): (Vec<Arc<Catalogue>>, _) = (Vec::new(), None);
    for line in orders {
        let malformed = |why: String| Error::new(format!("bad order to a worker: {why}"));
        let order: Order = serde_json::from_str(&line).map_err(|error| malformed(error.to_string()))?;
        let mut modules = Vec::new();
        for sent in order.modules {
            let module = match sent {
                Sent::Text { file, text } => Some(Catalogue::of(tv_parser::parse_module(&file, &text)?)),
                Sent::Kept(side) => kept.get(side).cloned(),
                Sent::Shared => modules.first().cloned(),
            };
            let module: Arc<Catalogue> = module.ok_or_else(|| malformed("no such module".into()))?;
            let with_extent = || Catalogue::with_extent(module.module.clone(), order.extent);
            modules.push(if module.extent == order.extent { module.clone() } else { with_extent() });
        }
        kept = modules;
        let [src, tgt] = [0, 1].map(|side| Subject::look_up(&kept[side], &order.functions[side]));
        let at_rest = *at_rest.get_or_insert_with(watchdog::resident_bytes);

        let config = order.flags.config();
        let report = Pair { src: src?, tgt: tgt? }.check(&config);
        let has_grown = |limit: u64| watchdog::resident_bytes() > at_rest + limit.saturating_sub(at_rest) / 8;
        // Z3 may still be at work on a query that ran out of time.
        let is_spent = watchdog::has_abandoned()
            || report.stats.total >= config.timeout
            || config.max_memory.is_some_and(has_grown);
        let reply = Reply { answer: Answer::of(report), is_spent };
        console::print(|out| drop((serde_json::to_writer(&mut *out, &reply), writeln!(out))))?;
    }
    Ok(Status::Success)
}
