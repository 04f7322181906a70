//! `tv share`: a link that opens the files in the page, with the same flags.

use std::path::Path;

use tv_parser::Document;

use super::flags::Flags;
use super::{Status, console, files, input};
use crate::error::{Error, Result};
use crate::report::text;
use crate::request::infer::What;
use crate::request::link::Request;
use crate::request::widths::Widths;

const BASE_VARIABLE: &str = "TV_SHARE_BASE";
/// The most characters in a comment on GitHub.
const LONGEST_COMMENT: usize = 65_536;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tv share pair.ll --base https://example.org/tv/\n  \
                        tv share src.ll tgt.ll --widths 1-16 --base https://example.org/tv/")]
pub(super) struct Args {
    /// A file with @src and @tgt, or a lit test; or the source and the target
    #[arg(value_name = "FILE", required = true, num_args = 1..=2)]
    files: Vec<std::path::PathBuf>,
    /// Where the page is served [default: $TV_SHARE_BASE]
    #[arg(long, value_name = "URL")]
    base: Option<String>,
    /// Have the page check a fold at each of these widths, such as 1-16,32,64
    #[arg(long, value_name = "LIST", conflicts_with = "infer")]
    widths: Option<Widths>,
    /// Have the page find the fold's flags or precondition
    #[arg(long, value_name = "WHAT")]
    infer: Option<What>,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let base = base(args)?;
    if args.files.iter().filter(|path| input::is_stdin(path)).count() > 1 {
        return Err(Error::new("only one side can come from standard input"));
    }
    if args.infer.is_some() && flags.select.bidirectional {
        return Err(Error::new("flags and preconditions are found in one direction"));
    }
    let texts = args.files.iter().map(|path| text_of(path)).collect::<Result<_>>()?;
    let link = format!("{base}#{}", Request { texts, flags: words(args, flags), infer: args.infer }.fragment()?);
    if link.len() > LONGEST_COMMENT {
        console::warn(&format!("the link has {} characters, which is too long for a comment on GitHub", link.len()));
    }
    console::print(|out| text::line(out, &link)).map(|()| Status::Success)
}

/// The page's address, without any fragment that it had.
fn base(args: &Args) -> Result<String> {
    let base = args.base.clone().or_else(|| std::env::var(BASE_VARIABLE).ok());
    let base = base.ok_or_else(|| Error::new(format!("give the page's address with --base, or in {BASE_VARIABLE}")))?;
    let address = base.split('#').next().unwrap_or_default();
    let place = ["https://", "http://"].iter().find_map(|scheme| address.strip_prefix(scheme));
    match place.is_some_and(|place| !place.is_empty() && !place.contains(|c: char| c <= ' ')) {
        true => Ok(address.into()),
        false => Err(Error::new(format!("the page's address must be like https://example.org/tv/, not {base:?}"))),
    }
}

/// The text of a file that the page can read.
fn text_of(path: &Path) -> Result<String> {
    let name = if input::is_stdin(path) { "<stdin>".into() } else { files::name(path) };
    let text = tv_parser::decode(&name, &input::as_text(&name, input::read(path)?)?)?;
    if let Document::Dump(_) = tv_parser::parse_document(&name, &text)? {
        return Err(Error::new(format!("{name} is a dump of opt, which only the command reads")));
    }
    Ok(text)
}

/// The flags that were given, as they are typed.
fn words(args: &Args, flags: &Flags) -> Vec<String> {
    let Flags { select, check, .. } = flags;
    let mut words = check.assumptions();
    words.extend(
        (check.timeout.is_some() || check.smt_to.is_some())
            .then(|| format!("--timeout={}", check.timeout().as_secs_f64())),
    );
    words.extend(select.function.iter().map(|name| format!("--function={name}")));
    words.extend(select.src_fn.iter().map(|name| format!("--src-fn={name}")));
    words.extend(select.tgt_fn.iter().map(|name| format!("--tgt-fn={name}")));
    words.extend(select.bidirectional.then(|| "--bidirectional".into()));
    words.extend(args.widths.iter().map(|widths| format!("--widths={widths}")));
    words
}
