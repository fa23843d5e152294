//! This module reads and writes users' files. It also exports the helpers for their names and errors.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

pub use super::error::{failure, reason};
pub use super::paths::{
    GLSL_ENDINGS, HLSL_ENDINGS, IMAGE_ENDINGS, has_ending, has_shader_ending, identity, in_real_folder, stem, walk,
    without_dots,
};
pub use super::staged::write_with;
use super::{access, staged};
use crate::diagnostic::{Diagnostic, File};

/// One effect with its includes, or one preset, may hold this much.
pub const MAX_BYTES: usize = 16 << 20;
/// No disk counts time in coarser steps than FAT, which has these.
const COARSEST_TICK: Duration = Duration::from_secs(2);
/// Another process's lock is waited for this long, since that process may have been stopped in mid-write.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// A stamp differs once its file has changed, and is taken without reading the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    modified: SystemTime,
    length: u64,
    /// On a disk that counts whole seconds, a second save may get the first one's time. So the stamp changes once more.
    may_hide_a_save: bool,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        let modified = file.modified().ok()?;
        let is_coarse = modified.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() == 0);
        let may_hide_a_save = is_coarse && modified.elapsed().unwrap_or_default() <= COARSEST_TICK;
        Some(Self { modified, length: file.len(), may_hide_a_save })
    }
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    read_up_to(path, MAX_BYTES as u64)
}

pub fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    check_size(path, limit)?;
    std::fs::read(path)
}

/// A pipe or a device could block for ever, so only regular files pass.
pub fn check_size(path: &Path, limit: u64) -> io::Result<()> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(())
}

/// Returns `None` if there is no such file.
pub fn contents(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match read_bytes(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

pub fn read(path: &Path) -> io::Result<Arc<File>> {
    Ok(File::new(path, decode(&read_bytes(path)?)))
}

/// Decodes UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Returns a warning at the first bytes of `file` that [`read`] could not decode.
pub fn undecoded(file: &Arc<File>) -> Option<Diagnostic> {
    let at = file.text.find([char::REPLACEMENT_CHARACTER, '\0'])?;
    Some(file.place(at..at + 1).warning("these bytes are not UTF-8 text").note("save the file as UTF-8"))
}

/// Returns `text` in the encoding, and with the byte order mark, of the file that held `original`.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let marked = || std::iter::once(0xfeff).chain(text.encode_utf16());
    match encoding_rs::Encoding::for_bom(original) {
        Some((encoding, _)) if encoding == encoding_rs::UTF_16LE => marked().flat_map(u16::to_le_bytes).collect(),
        Some((encoding, _)) if encoding == encoding_rs::UTF_16BE => marked().flat_map(u16::to_be_bytes).collect(),
        Some(_) => format!("\u{feff}{text}").into_bytes(),
        None => text.into(),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    staged::remove_abandoned(path);
    write_with(path, |file| file.write_all(bytes)).map_err(|error| failure("write", path, &error))
}

/// Replaces a file only if it holds `from`, and returns whether it did. `None` is no file.
pub fn exchange(path: &Path, from: Option<&[u8]>, to: Option<&[u8]>) -> io::Result<bool> {
    if to.is_some() {
        access::writable(path)?;
    }
    staged::remove_abandoned(path);
    let _lock = lock_folder(path);
    if contents(path)?.as_deref() != from {
        return Ok(false);
    }
    match to {
        Some(bytes) => write_with(path, |file| file.write_all(bytes))?,
        None => std::fs::remove_file(path)?,
    }
    Ok(true)
}

/// Renames a file, but never replaces another.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let _lock = lock_folder(to);
    // Where the disk ignores case, a file is also found under another spelling, which is not listed.
    let mut entries = std::fs::read_dir(in_real_folder(to).with_file_name(""))?.flatten();
    if entries.any(|entry| Some(&*entry.file_name()) == to.file_name()) {
        return Err(io::Error::other(format!("`{}` exists already", to.display())));
    }
    std::fs::rename(from, to)
}

/// Makes other windows wait with their changes in the folder of `path`, on systems that can lock a folder.
fn lock_folder(path: &Path) -> Option<std::fs::File> {
    let folder = std::fs::File::open(in_real_folder(path).parent()?).ok()?;
    let started = Instant::now();
    while matches!(folder.try_lock(), Err(std::fs::TryLockError::WouldBlock)) && started.elapsed() < LOCK_TIMEOUT {
        std::thread::sleep(Duration::from_millis(1));
    }
    Some(folder)
}
