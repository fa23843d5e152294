//! Reading and writing users' files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use atomic_write_file::AtomicWriteFile;

use crate::diagnostic::{Diagnostic, File, Place};

/// The most that one effect, with its includes, or one preset may hold.
pub const MAX_BYTES: usize = 16 << 20;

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

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub fn read(path: &Path) -> io::Result<Arc<File>> {
    Ok(File::new(path, encoding_rs::UTF_8.decode(&read_bytes(path)?).0))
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

/// The file that writing to `path` replaces, if it may be replaced. Its folder is made.
pub fn writable(path: &Path) -> io::Result<PathBuf> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    match target.metadata() {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    if let Some(folder) = target.parent() {
        std::fs::create_dir_all(folder)?;
    }
    Ok(target)
}

/// Replaces a file whole or not at all. A symbolic link stays one, and permissions are kept.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(writable(path)?)?;
    fill(&mut file)?;
    file.commit()
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    write_with(path, |file| file.write_all(bytes)).map_err(|error| failure("write", path, &error))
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
