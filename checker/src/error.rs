//! Why nothing could be checked.

use std::path::Path;
use std::{fmt, io};

use crate::report::text;

/// Input that cannot be read, is ill-formed, or holds nothing to compare. It displays as a diagnostic.
pub struct Error(pub(crate) Cause);

pub(crate) enum Cause {
    IllFormed(Box<tv_parser::Error>),
    Message(String),
    /// Whoever read standard output has gone.
    ClosedPipe,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error(Cause::Message(message.into()))
    }

    /// For `map_err`: "cannot read PATH: ...".
    pub(crate) fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |error| Error::new(format!("cannot {verb} {}: {error}", path.display()))
    }

    /// The cause, without the source text around it.
    pub(crate) fn message(&self) -> &str {
        match &self.0 {
            Cause::IllFormed(error) => &error.message,
            Cause::Message(message) => message,
            Cause::ClosedPipe => "standard output is closed",
        }
    }
}

impl From<tv_parser::Error> for Error {
    fn from(error: tv_parser::Error) -> Error {
        Error(Cause::IllFormed(Box::new(error)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(text::plain(|out| text::error(out, self)).trim_end())
    }
}

/// The diagnostic again, because that is what `unwrap` and `?` in a test should show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
