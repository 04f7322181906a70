//! `counterexample.json`, which `tv replay` reads.

use serde::{Deserialize, Serialize};
use tv_engine::{Counterexample, Replay};

use crate::cli::flags::CheckFlags;
use crate::error::Result;
use crate::pair::{Pair, Subject};

#[derive(Serialize, Deserialize)]
pub(in crate::cli) struct Saved {
    schema: u32,
    /// The version that wrote it.
    tv: String,
    cause: String,
    src: Text,
    tgt: Text,
    pub flags: CheckFlags,
    pub replay: Replay,
}

#[derive(Serialize, Deserialize)]
struct Text {
    file: String,
    function: String,
    text: String,
}

impl Saved {
    pub const SCHEMA: u32 = 1;

    /// The pair must be as its text says: parsed, and not edited since.
    pub fn new(pair: &Pair, example: &Counterexample, flags: &CheckFlags) -> Saved {
        let [src, tgt] = [&pair.src, &pair.tgt].map(|subject| {
            let source = &subject.module.source;
            Text { file: source.name.clone(), function: subject.name().into(), text: source.text.clone() }
        });
        let (tv, cause) = (env!("CARGO_PKG_VERSION").into(), example.cause.clone());
        Saved { schema: Saved::SCHEMA, tv, cause, src, tgt, flags: flags.clone(), replay: example.replay.clone() }
    }

    pub fn pair(&self) -> Result<Pair> {
        if self.replay.calls.is_some() {
            return Pair::of_modules(
                [(&self.src.file, &self.src.text), (&self.tgt.file, &self.tgt.text)],
                &self.src.function,
            );
        }
        let src = Subject::parse(&self.src.file, &self.src.text, &self.src.function)?;
        let tgt = match self.src.file == self.tgt.file && self.src.text == self.tgt.text {
            true => Subject::look_up(&src.catalogue, &self.tgt.function)?,
            false => Subject::parse(&self.tgt.file, &self.tgt.text, &self.tgt.function)?,
        };
        Ok(Pair { src, tgt })
    }
}
