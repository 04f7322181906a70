//! Which release of LLVM gives a pair its meaning.

use std::sync::Arc;

use tv_engine::{Config, Note};
use tv_parser::ir::{Flags, Module, Op, Release, Type};

use crate::pair::{Pair, Subject};

impl Pair {
    /// The release that the user named, or else the later of those that the two texts show.
    pub fn release(&self, config: &Config) -> Release {
        config.llvm.map_or(self.src.module.release.max(self.tgt.module.release), Release)
    }

    /// The same pair, with both modules of one release.
    pub fn in_release(&self, release: Release) -> Pair {
        let side = |subject: &Subject| {
            let mut subject = subject.clone();
            if subject.module.release != release {
                Arc::make_mut(&mut subject.module).release = release;
            }
            subject
        };
        Pair { src: side(&self.src), tgt: side(&self.tgt) }
    }

    /// What the pair holds whose meaning in LLVM 23 is not modelled.
    pub fn lacks_meaning(&self, config: &Config) -> Option<Note> {
        if self.release(config).max(self.src.module.release).max(self.tgt.module.release) < Release::LLVM_23 {
            return None;
        }
        let what = [&self.src, &self.tgt].into_iter().find_map(|subject| changed(&subject.extracted().module))?;
        Some(Note { message: format!("{what} in LLVM 23"), place: None })
    }
}

fn changed(module: &Module) -> Option<&'static str> {
    let is_memory = |ty: &Type| matches!(ty.scalar(), Type::Ptr(_) | Type::Byte(_));
    module.functions.iter().flat_map(|function| function.insts()).find_map(|inst| {
        if is_memory(&inst.ty) || inst.op.operands().iter().skip(inst.op.call().iter().len()).any(|x| is_memory(&x.ty))
        {
            Some("memory")
        } else if inst.op.flags().has(Flags::NSZ)
            || matches!(inst.op, Op::Cast { flags, .. } if flags.0 & Flags::FAST.0 != 0)
        {
            Some("this fast-math flag")
        } else {
            None
        }
    })
}
