//! Reading and writing users' files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

pub use super::staged::write_with;
use super::{access, staged};
use crate::diagnostic::{Diagnostic, File, Place};

/// The most that one effect, with its includes, or one preset may hold.
pub const MAX_BYTES: usize = 16 << 20;
/// The coarsest step in which a disk counts time, which is FAT's.
const COARSEST_TICK: Duration = Duration::from_secs(2);
/// How long another process is waited for. It may have been stopped in mid-write.
const LONGEST_TURN: Duration = Duration::from_secs(2);

/// Differs once a file has changed, and takes no reading of it.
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
    check_size(path, limit).and_then(|()| std::fs::read(path))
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

/// `None` if there is no such file.
pub fn contents(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match read_bytes(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

pub fn read(path: &Path) -> io::Result<Arc<File>> {
    Ok(File::new(path, decode(&read_bytes(path)?)))
}

/// Text in UTF-8, or in UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A warning at the first bytes of `file` that [`read`] could not decode.
pub fn undecoded(file: &Arc<File>) -> Option<Diagnostic> {
    let at = file.text.find([char::REPLACEMENT_CHARACTER, '\0'])?;
    Some(file.place(at..at + 1).warning("these bytes are not UTF-8 text").note("save the file as UTF-8"))
}

/// `text` in the encoding, and with the byte order mark, of the file that held `original`.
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
    let _turn = take_turn(path);
    if contents(path)?.as_deref() != from {
        return Ok(false);
    }
    to.map_or_else(|| std::fs::remove_file(path), |to| write_with(path, |file| file.write_all(to))).map(|()| true)
}

/// Never replaces another file.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let _turn = take_turn(to);
    // Where the disk ignores case, a file is also found under another spelling, which is not listed.
    let mut entries = std::fs::read_dir(in_real_folder(to).with_file_name(""))?.flatten();
    if entries.any(|entry| Some(&*entry.file_name()) == to.file_name()) {
        return Err(io::Error::other(format!("`{}` exists already", to.display())));
    }
    std::fs::rename(from, to)
}

/// Makes other windows wait with their changes in the folder of `path`, on systems that can lock a folder.
fn take_turn(path: &Path) -> Option<std::fs::File> {
    let (folder, started) = (std::fs::File::open(in_real_folder(path).parent()?).ok()?, Instant::now());
    while matches!(folder.try_lock(), Err(std::fs::TryLockError::WouldBlock)) && started.elapsed() < LONGEST_TURN {
        std::thread::sleep(Duration::from_millis(1));
    }
    Some(folder)
}

pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Place::whole(path).error(format!("cannot {verb} `{}`: {}", path.display(), reason(error)))
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

/// The file's name without its ending.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// An absolute path, with the folder's links resolved but not the file's own.
pub fn in_real_folder(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.parent().and_then(|folder| folder.canonicalize().ok());
    real.zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| folder.join(name))
}

/// Returns `path` with each `.` and `..` resolved by its spelling alone, for a file that is on no disk.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        match component {
            std::path::Component::CurDir => {}
            std::path::Component::ParentDir if direct.file_name().is_some() => _ = direct.pop(),
            other => direct.push(other),
        }
    }
    direct
}

pub const GLSL_ENDINGS: [&str; 5] = ["glsl", "frag", "fs", "fsh", "glslf"];

/// Whether a file of this name may be a shader.
pub fn has_shader_ending(path: &Path) -> bool {
    ["wgsl", "wgs"].iter().chain(&GLSL_ENDINGS).any(|ending| has_ending(path, ending))
}
