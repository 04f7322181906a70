//! A request as the fragment of a link to the page: `v1=` and its JSON, deflated, in base64url with no padding.
//!
//! `checker/web/page/link.ts` reads and writes the same. A change that an older page would misread takes a new version.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::infer::What;
use crate::error::{Error, Result};

const VERSION: u32 = 1;
/// The page inflates no more than this.
const LARGEST_JSON: usize = 4 << 20;
/// Firefox opens no address much longer.
const LONGEST_FRAGMENT: usize = 1_000_000;

/// All that a link holds.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    /// One file, or the source and the target.
    pub texts: Vec<String>,
    /// The command's flags, a word each.
    pub flags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub infer: Option<What>,
}

impl Request {
    /// What follows the `#`.
    pub fn fragment(&self) -> Result<String> {
        let too_large = || Error::new("the input is too large for a link; `tv reduce` shrinks a refuted pair");
        let json = serde_json::to_vec(self).map_err(|error| Error::new(error.to_string()))?;
        if json.len() > LARGEST_JSON {
            return Err(too_large());
        }
        let fragment =
            format!("v{VERSION}={}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(&json, 9)));
        if fragment.len() > LONGEST_FRAGMENT { Err(too_large()) } else { Ok(fragment) }
    }
}
