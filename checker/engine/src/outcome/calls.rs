//! A counterexample to a whole module: calls of its exported functions, from its initial state.

use serde::{Deserialize, Serialize};

use super::{Counterexample, Failure, Note, Replay, Run};

/// All that the context of a module does. Its memory is a list of *buffers*, which begin as zeros.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calls {
    pub version: u32,
    /// They follow the constructors.
    pub calls: Vec<ContextCall>,
    /// How many buffers there are.
    pub buffers: usize,
    pub contents: Vec<Content>,
    /// What each function without a body returns, if that is an integer. A pointer is to a buffer of its own.
    pub answer: i64,
    /// A byte that such a function stores through each pointer that it is given and may write through.
    pub stored: Option<u8>,
    /// The number of the call of such a function that calls back, and what it calls.
    pub callback: Option<(usize, ContextCall)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContextCall {
    /// If it is not exported, the module must have passed its address to a function without a body.
    pub function: String,
    pub args: Vec<Given>,
}

/// A value that the context makes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Given {
    /// As LLVM writes it, without its type.
    Constant(String),
    /// The start of a buffer.
    Buffer(usize),
}

/// What a buffer holds at first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub buffer: usize,
    pub offset: u32,
    #[serde(rename = "type")]
    pub ty: String,
    pub value: Given,
}

impl Calls {
    pub const VERSION: u32 = 1;
    pub const BUFFER_BYTES: u64 = 256;
    pub const BUFFER_ALIGNMENT: u64 = 64;

    /// The plain counterexample in which these calls have these runs.
    pub fn refute(self, kind: Failure, cause: String, labels: Vec<Note>, [src, tgt]: [Run; 2]) -> Counterexample {
        let (needs, notes, inputs, memory, timelines, litmus) = Default::default();
        let mut replay = Replay::default();
        replay.calls = Some(Box::new(self));
        Counterexample { kind, cause, needs, labels, notes, inputs, memory, src, tgt, timelines, litmus, replay }
    }
}
