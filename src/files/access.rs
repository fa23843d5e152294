//! This module holds the rules for what may be written, and for what may be read or copied because an effect says so.
//!
//! An effect may come from a stranger, in a folder that holds symbolic links to anywhere. So:
//!
//! - No write follows a link ([`writable`], [`check_folders`]), unless the user named the file and the link leads to a
//!   file of the same kind ([`named_by_user`]).
//! - No output replaces a file that it is made from ([`Inputs`]).
//! - A file is read only as what it really is, so that no message quotes anything else ([`check_shader`] and the checks after it).
//! - A model or a copy is of the kind that its name says ([`check_link`]), and one from elsewhere is named ([`outside`]).

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::code_check::reads_as_code;
use super::error::failure;
use super::paths;
use crate::diagnostic::{Diagnostic, File, Place};

/// A project keeps its presets in a folder of this name.
pub const PRESETS: &str = "presets";
const MAX_LINKS: usize = 40;
/// These are the endings of shader code that is no whole effect.
const INCLUDE_ENDINGS: [&str; 8] = ["wgsli", "wesl", "glsli", "glslv", "vert", "comp", "vs", "vsh"];
/// The glTF specification gives a buffer one of these endings.
const BUFFER_ENDINGS: [&str; 3] = ["bin", "glbin", "glbuf"];
const LICENCE_NAMES: [&str; 3] = ["license", "licence", "copying"];
const LICENCE_ENDINGS: [&str; 4] = ["txt", "md", "markdown", "rst"];

/// Checks that `path` may be replaced, and makes its folder. Every write begins here.
pub fn writable(path: &Path) -> io::Result<()> {
    check_replaceable(path)?;
    path.parent().map_or(Ok(()), std::fs::create_dir_all)
}

pub fn check_replaceable(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(old) if old.is_symlink() => Err(unfollowed_link("it")),
        Ok(old) if !old.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
        _ => Ok(()),
    }
}

/// Checks that no folder between `base`, which the user chose, and the file `path` is a link.
pub fn check_folders(base: &Path, path: &Path) -> Result<(), Diagnostic> {
    let mut chosen = path.ancestors().skip(1).take_while(|folder| *folder != base && folder.starts_with(base));
    match chosen.find(|folder| folder.is_symlink()) {
        Some(link) => Err(failure("write", path, &unfollowed_link(&format!("`{}`", link.display())))),
        None => Ok(()),
    }
}

fn unfollowed_link(subject: &str) -> io::Error {
    io::Error::other(format!("{subject} is a symbolic link, which is not followed under a name that shaderlive chose"))
}

/// Returns the file to write for a path that the user typed or opened.
pub fn named_by_user(path: &Path) -> Result<PathBuf, Diagnostic> {
    let mut target = without_detours(path);
    for _ in 0..MAX_LINKS {
        let Ok(next) = target.read_link() else { break };
        target = without_detours(&target.with_file_name(next));
    }
    check_same_kind(path, &target).map_err(|error| failure("write", path, &error))?;
    Ok(target)
}

/// Turns `missing/../a.png` into `a.png`. The first names no file until its folders are made, so it would pass any check.
pub fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir && direct.file_name().is_some() && !direct.exists() {
            direct.pop();
        } else {
            direct.push(component);
        }
    }
    direct
}

fn check_same_kind(link: &Path, target: &Path) -> io::Result<()> {
    let ending = |path: &Path| path.extension().map(|ending| ending.to_ascii_lowercase());
    if ending(link) == ending(target) || has_code_ending(link) && has_code_ending(target) {
        return Ok(());
    }
    Err(io::Error::other(format!("it is a link to `{}`, which is another kind of file", target.display())))
}

/// This is equal for all the names of one file.
#[derive(PartialEq, Eq, Hash)]
struct FileIdentity(#[cfg(unix)] [u64; 2], #[cfg(not(unix))] PathBuf);

impl FileIdentity {
    #[cfg(unix)]
    fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|file| Self([file.dev(), file.ino()]))
    }

    /// Hard links count as different files here. A write replaces one name, so it leaves the other's contents alone.
    #[cfg(not(unix))]
    fn of(path: &Path) -> Option<Self> {
        path.canonicalize().ok().map(Self)
    }
}

/// Holds the files that an output is made from.
pub struct Inputs(HashMap<FileIdentity, PathBuf>);

impl Inputs {
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().filter_map(|path| Some((FileIdentity::of(&path)?, path))).collect())
    }

    /// Fails if `output` is one of them, under any name.
    pub fn check(&self, output: &Path) -> Result<(), Diagnostic> {
        let Some(input) = FileIdentity::of(output).and_then(|identity| self.0.get(&identity)) else { return Ok(()) };
        let other_name = if input == output { String::new() } else { format!(" as `{}`", input.display()) };
        let message = format!("`{}` is a source of the effect{other_name}, so nothing was written", output.display());
        Err(Place::whole(output).error(message).note("give the output another name"))
    }
}

/// Returns `path` with every link resolved, if there is such a file.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn has_any_ending(path: &Path, endings: &[&str]) -> bool {
    endings.iter().any(|ending| paths::has_ending(path, ending))
}

fn has_code_ending(path: &Path) -> bool {
    paths::has_shader_ending(path)
        || has_any_ending(path, &INCLUDE_ENDINGS)
        || has_any_ending(path, &paths::HLSL_ENDINGS)
}

/// An effect's own file may have any name, but a link must not pass another file off as one.
pub fn check_effect(file: &File) -> io::Result<()> {
    check_link(&file.path).or_else(|_| check_shader(file))
}

/// An included file must be a shader, by its real name or else by its text.
pub fn check_shader(file: &File) -> io::Result<()> {
    if has_code_ending(&real(&file.path)) || reads_as_code(&file.text) {
        return Ok(());
    }
    let subject = if file.path.is_symlink() { "the file that it links to" } else { "it" };
    Err(io::Error::other(format!("{subject} is not a shader; if it is one, end its name in .wgsl or .glsl")))
}

/// A link that leads out of the presets must lead to a preset, since a warning quotes each key that does not fit.
pub fn check_preset(file: &File) -> io::Result<()> {
    let is_among_presets = |path: &Path| path.iter().any(|name| name == PRESETS);
    let target = real(&file.path);
    let is_in_place = if is_among_presets(&target) {
        paths::has_ending(&target, "json") || !file.path.is_symlink()
    } else {
        !is_among_presets(&file.path) && !file.path.is_symlink()
    };
    if is_in_place { Ok(()) } else { check_linked_json(file, "values", "preset") }
}

pub fn check_sidecar(file: &File) -> io::Result<()> {
    if file.path.is_symlink() { check_linked_json(file, "uniforms", "sidecar") } else { Ok(()) }
}

fn check_linked_json(file: &File, key: &str, kind: &str) -> io::Result<()> {
    if paths::has_ending(&real(&file.path), "json") && file.text.contains(&format!("\"{key}\"")) {
        return Ok(());
    }
    Err(io::Error::other(format!("a link leads from it to a file that is not a {kind} with \"{key}\"")))
}

/// Any bytes make a glTF buffer, so one that is not named as a buffer must lie beside its model.
pub fn check_buffer(model: &Path, buffer: &Path) -> io::Result<()> {
    let target = real(buffer);
    let is_beside = target.parent() == real(model).parent() && !paths::stem(&target).starts_with('.');
    if is_beside { Ok(()) } else { check_buffer_copy(buffer) }
}

pub fn check_buffer_copy(buffer: &Path) -> io::Result<()> {
    if has_any_ending(&real(buffer), &BUFFER_ENDINGS) { Ok(()) } else { Err(io::Error::other("it is not a .bin file")) }
}

/// A link must not pass another file off as an image, a clip, a sound or a mesh.
pub fn check_link(path: &Path) -> io::Result<()> {
    check_same_kind(path, &real(path))
}

pub fn has_licence_name(path: &Path) -> bool {
    LICENCE_NAMES.contains(&&*paths::stem(path).to_lowercase())
        && (path.extension().is_none() || has_any_ending(path, &LICENCE_ENDINGS))
}

/// Any text may be a licence, so one that is a link is never copied.
pub fn check_licence(path: &Path) -> io::Result<()> {
    if path.is_symlink() { Err(io::Error::other("it is a symbolic link")) } else { Ok(()) }
}

/// Returns where `path` really is, if that is not in or below the folder of `effect`.
pub fn outside(effect: &Path, path: &Path) -> Option<PathBuf> {
    let folder = paths::in_real_folder(effect).with_file_name("");
    path.canonicalize().ok().filter(|target| !target.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_may_change_its_ending_only_between_kinds_of_code() {
        let is_allowed = |link: &str, target: &str| check_same_kind(Path::new(link), Path::new(target)).is_ok();
        assert!(is_allowed("a.png", "b.PNG") && is_allowed("a.wgsl", "b.wgsli"));
        assert!(!is_allowed("a.png", "b.jpg") && !is_allowed("a.wgsl", "notes"));
    }
}
