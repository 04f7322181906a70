//! Streams: the three standard ones, and files. A file lies in memory, so a run changes nothing outside.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::stdlib::{HEAP_ALIGNMENT, allocate};
use super::system::{NO_SUCH_FILE, set_errno};
use super::{Call, int};
use crate::memory::Kind;
use crate::outcome::{Resource, Step, Stop};
use crate::value::Value;

/// The size of glibc's `FILE`.
pub(super) const FILE_SIZE: u64 = 216;

/// Gives the content of the file of this name, if it has at most so many bytes.
pub type ReadFile = fn(&[u8], u64) -> std::io::Result<Vec<u8>>;

type Content = Rc<RefCell<Vec<u8>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stream {
    Input,
    Output,
    Error,
    /// By the identity of its `FILE`.
    File(u64),
}

#[derive(Default)]
pub(super) struct Files {
    pub outside: Option<ReadFile>,
    /// `None` once it has been removed.
    named: FxHashMap<Vec<u8>, Option<Content>>,
    open: FxHashMap<Stream, File>,
    /// How many bytes all contents have taken.
    size: u64,
}

#[derive(Default)]
pub(super) struct File {
    content: Content,
    position: usize,
    /// What is to be read again, from the last.
    given_back: Vec<u8>,
    reads: bool,
    writes: bool,
    appends: bool,
    pub has_ended: bool,
}

impl Files {
    pub fn get(&mut self, stream: Stream) -> &mut File {
        self.open.entry(stream).or_default()
    }

    fn grow(&mut self, bytes: usize, limit: u64) -> Step<()> {
        self.size = self.size.saturating_add(bytes as u64);
        if self.size > limit.min(u32::MAX.into()) { Err(Stop::exhausted(Resource::Memory)) } else { Ok(()) }
    }
}

impl File {
    pub fn give_back(&mut self, bytes: &[u8]) {
        self.given_back.extend(bytes.iter().rev());
        self.has_ended &= bytes.is_empty();
    }

    pub fn tell(&self) -> i64 {
        self.position as i64 - self.given_back.len() as i64
    }

    /// As `fseek`. False if it fails.
    pub fn seek(&mut self, offset: i64, origin: u64) -> bool {
        let origin = [0, self.tell(), self.content.borrow().len() as i64].into_iter().nth(origin as usize);
        let position = origin.and_then(|origin| u32::try_from(origin.checked_add(offset)?).ok());
        let Some(position) = position.filter(|_| self.reads || self.writes) else { return false };
        (self.position, self.given_back, self.has_ended) = (position as usize, Vec::new(), false);
        true
    }
}

/// The `FILE` or `std::ostream` that an argument points at.
pub(super) fn stream(c: &Call, index: usize) -> Step<Stream> {
    c.scalar(index)?;
    let location = c.machine.locate(&c.arg(index)).ok_or_else(|| Stop::undefined("passes what is no stream"))?;
    match &*location.name {
        "stdin" => Ok(Stream::Input),
        "stdout" | "@_ZSt4cout" => Ok(Stream::Output),
        "stderr" | "@_ZSt4cerr" | "@_ZSt4clog" => Ok(Stream::Error),
        _ if c.library.files.open.contains_key(&Stream::File(location.identity)) => Ok(Stream::File(location.identity)),
        _ if c.machine.memory.allocation(c.pointer(index)).is_some_and(|file| file.kind == Kind::Heap("fopen")) => {
            Err(Stop::undefined("passes a stream that has been closed"))
        }
        _ => Err(c.unsupported("on a stream of unknown origin")),
    }
}

/// The content of a file, or else `errno`.
fn find(c: &mut Call, name: &[u8]) -> Step<Result<Content, u64>> {
    let (files, limit) = (&mut c.library.files, c.machine.memory.limit);
    if let (None, Some(read)) = (files.named.get(name), files.outside) {
        match read(name, limit).map_err(|error| (error.raw_os_error(), error)) {
            Ok(bytes) => {
                files.grow(bytes.len(), limit)?;
                files.named.insert(name.into(), Some(Rc::new(bytes.into())));
            }
            Err((Some(errno), _)) => return Ok(Err(errno as u64)),
            Err((None, error)) => return Err(c.unsupported(&format!("of `{}`: {error}", name.escape_ascii()))),
        }
    }
    Ok(files.named.get(name).cloned().flatten().ok_or(NO_SUCH_FILE))
}

/// Without a name, the file is a temporary one.
pub(super) fn open(c: &mut Call, name: Option<Vec<u8>>, mode: &[u8]) -> Step<Value> {
    c.machine.write_own_state()?;
    let (kind, updates) = (mode.first().copied().unwrap_or(0), mode.contains(&b'+'));
    let content = match (kind, &name) {
        (b'r', Some(name)) => find(c, name)?,
        (b'a', Some(name)) => Ok(find(c, name)?.unwrap_or_default()),
        (b'w', _) => Ok(Content::default()),
        _ => return Err(Stop::undefined("passes a mode that does not begin with `r`, `w` or `a`")),
    };
    let content = match content {
        Ok(content) => content,
        Err(errno) => return set_errno(c, errno).and(int(0)),
    };
    c.library.files.named.extend(name.map(|name| (name, Some(content.clone()))));
    let (reads, writes, appends) = (updates || kind == b'r', updates || kind != b'r', kind == b'a');
    let handle = allocate(c, "fopen", FILE_SIZE, HEAP_ALIGNMENT)?;
    let stream = Stream::File(c.machine.memory.birth(handle.scalar()).unwrap_or(0));
    c.library.files.open.insert(stream, File { content, reads, writes, appends, ..File::default() });
    Ok(handle)
}

/// The `FILE` stays, since LLVM takes `fclose` to be `nofree`.
pub(super) fn close(c: &mut Call) -> Step<Value> {
    c.machine.write_own_state()?;
    let file = stream(c, 0)?;
    c.library.files.open.remove(&file);
    int(0)
}

pub(super) fn remove(c: &mut Call) -> Step<Value> {
    c.machine.write_own_state()?;
    let name = c.string(0)?;
    if let Err(errno) = find(c, &name)? {
        return set_errno(c, errno).and(int(-1));
    }
    c.library.files.named.insert(name, None);
    int(0)
}

/// Gives the number of bytes, or -1.
pub(super) fn emit(c: &mut Call, stream: Stream, bytes: &[u8]) -> Step<Value> {
    c.machine.write_own_state()?;
    let (streams, files) = (&mut c.library.streams, &mut c.library.files);
    let written = match stream {
        Stream::Output => streams.output.write_all(bytes),
        Stream::Error => streams.output.flush().and_then(|()| streams.error.write_all(bytes)),
        _ if !files.get(stream).writes => return int(-1),
        _ => {
            let file = files.get(stream);
            file.seek(0, 1 + u64::from(file.appends));
            let (content, place) = (file.content.clone(), file.position..file.position.saturating_add(bytes.len()));
            file.position = place.end;
            let mut content = content.borrow_mut();
            let size = content.len().max(place.end);
            files.grow(size - content.len(), c.machine.memory.limit)?;
            content.resize(size, 0);
            content[place].copy_from_slice(bytes);
            Ok(())
        }
    };
    written.map_err(|error| Stop::exhausted(Resource::Output(error.kind())))?;
    int(bytes.len())
}

/// The next byte. A failure reads as the end.
pub(super) fn take(c: &mut Call, stream: Stream) -> Step<Option<u8>> {
    c.machine.write_own_state()?;
    let (file, streams) = (c.library.files.get(stream), &mut c.library.streams);
    let byte = file.given_back.pop().or_else(|| {
        if stream == Stream::Input {
            let _ = streams.output.flush();
            let byte = *streams.input.fill_buf().ok()?.first()?;
            streams.input.consume(1);
            return Some(byte);
        }
        let byte = *file.content.borrow().get(file.position).filter(|_| file.reads)?;
        file.position += 1;
        Some(byte)
    });
    file.has_ended |= byte.is_none();
    Ok(byte)
}
