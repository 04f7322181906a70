//! What a user may ask about one or two texts, whether of the command or of the page in the browser.
//!
//! Nothing here reads a file, prints, or starts a thread or a process.

pub(crate) mod flags;
pub(crate) mod infer;
pub(crate) mod link;
pub(crate) mod task;
pub(crate) mod widths;

use std::ffi::OsString;

use clap::Parser;

use crate::error::{Error, Result};
use flags::CheckFlags;

/// The settings that these command-line flags ask for.
pub fn config_from_flags<T: Into<OsString>>(flags: impl IntoIterator<Item = T>) -> Result<crate::Config> {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Only {
        #[command(flatten)]
        check: CheckFlags,
    }
    let parsed = Only::try_parse_from(flags.into_iter().map(|flag| flags::with_two_dashes(flag.into())));
    Ok(parsed.map_err(|error| Error::new(error.to_string()))?.check.config())
}
