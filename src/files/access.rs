//! The rules for what may be written, and for what may be read or copied because an effect says so.
//!
//! An effect may come from a stranger, in a folder that holds symbolic links to anywhere. So:
//!
//! - No write follows a link ([`writable`], [`check_folders`]), unless the user named the file and the link leads to a
//!   file of the same kind ([`named_by_user`]).
//! - No output replaces a file that it is made from ([`Inputs`]).
//! - A file is read only as what it really is, so that no message quotes anything else ([`check_shader`] and its kin).
//! - A model or a copy is of the kind that its name says ([`check_link`]), and one from elsewhere is named ([`outside`]).

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::disk;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::syntax::token::{Kind, Tokens};

/// The folder that holds a project's presets.
pub const PRESETS: &str = "presets";
const MOST_LINKS: usize = 40;
/// The endings of shader code that is no whole effect.
const INCLUDE_ENDINGS: [&str; 8] = ["wgsli", "wesl", "glsli", "glslv", "vert", "comp", "vs", "vsh"];
/// The endings that the glTF specification gives to a buffer.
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
        Some(link) => Err(disk::failure("write", path, &unfollowed_link(&format!("`{}`", link.display())))),
        None => Ok(()),
    }
}

fn unfollowed_link(subject: &str) -> io::Error {
    io::Error::other(format!("{subject} is a symbolic link, which is not followed under a name that shaderlive chose"))
}

/// The file to write for a path that the user typed or opened.
pub fn named_by_user(path: &Path) -> Result<PathBuf, Diagnostic> {
    let mut target = without_detours(path);
    for _ in 0..MOST_LINKS {
        let Ok(next) = target.read_link() else { break };
        target = without_detours(&target.with_file_name(next));
    }
    check_same_kind(path, &target).map_err(|error| disk::failure("write", path, &error))?;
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

/// Equal for all the names of one file.
#[derive(PartialEq, Eq, Hash)]
struct Identity(#[cfg(unix)] [u64; 2], #[cfg(not(unix))] PathBuf);

impl Identity {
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

/// The files that an output is made from.
pub struct Inputs(HashMap<Identity, PathBuf>);

impl Inputs {
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().filter_map(|path| Some((Identity::of(&path)?, path))).collect())
    }

    /// Fails if `output` is one of them, under any name.
    pub fn check(&self, output: &Path) -> Result<(), Diagnostic> {
        let Some(input) = Identity::of(output).and_then(|identity| self.0.get(&identity)) else { return Ok(()) };
        let other_name = if input == output { String::new() } else { format!(" as `{}`", input.display()) };
        let message = format!("`{}` is a source of the effect{other_name}, so nothing was written", output.display());
        Err(Place::whole(output).error(message).note("give the output another name"))
    }
}

/// `path` with every link resolved, if there is such a file.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn has_any_ending(path: &Path, endings: &[&str]) -> bool {
    endings.iter().any(|ending| disk::has_ending(path, ending))
}

fn has_code_ending(path: &Path) -> bool {
    disk::has_shader_ending(path) || has_any_ending(path, &INCLUDE_ENDINGS)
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

/// Whether `text` starts with a declaration of WGSL or GLSL, and has no strings, which neither language has.
fn reads_as_code(text: &str) -> bool {
    const DIRECTIVES: [&str; 9] = ["define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "version"];
    const QUOTING_DIRECTIVES: [&str; 6] = ["include", "pragma", "extension", "line", "error", "iUniform"];
    const FIRST_WORDS: &str = "@ fn struct const const_assert var let override alias enable requires diagnostic \
        return void float int uint bool vec ivec uvec bvec mat uniform in out varying layout precision highp mediump lowp";
    let tokens = Tokens::new(text);
    let mut directive = None;
    let mut previous = "";
    let mut has_code = false;
    let mut has_statement = false;
    for token in tokens {
        let word = &text[token.range.clone()];
        if token.breaks_before > 0 && previous != "\\" {
            directive = None;
        }
        previous = word;
        let may_quote = |name: &str| QUOTING_DIRECTIVES.contains(&name) || name.starts_with("iChannel");
        match token.kind {
            Kind::Comment => {}
            Kind::Symbol('"' | '\'' | '`') if !directive.is_some_and(may_quote) => return false,
            _ if directive.is_some() => {}
            Kind::Symbol('#') => {
                let name = crate::syntax::token::leading_word(&text[token.range.end..]);
                if !(has_code || DIRECTIVES.contains(&name) || may_quote(name)) {
                    return false;
                }
                directive = Some(name);
            }
            _ if has_code => has_statement |= matches!(word, ";" | "{"),
            _ => {
                // The sizes of `vec3` and `mat2x4` are left out.
                let stem = word.trim_end_matches(['2', '3', '4', 'x']);
                if !FIRST_WORDS.split(' ').any(|first| first == stem) {
                    return false;
                }
                has_code = true;
            }
        }
    }
    has_statement || !has_code
}

/// A link that leads out of the presets must lead to a preset, since a warning quotes each key that does not fit.
pub fn check_preset(file: &File) -> io::Result<()> {
    let is_among_presets = |path: &Path| path.iter().any(|name| name == PRESETS);
    let target = real(&file.path);
    let is_in_place = match is_among_presets(&target) {
        true => disk::has_ending(&target, "json") || !file.path.is_symlink(),
        false => !is_among_presets(&file.path) && !file.path.is_symlink(),
    };
    if is_in_place { Ok(()) } else { check_linked_json(file, "values", "preset") }
}

pub fn check_sidecar(file: &File) -> io::Result<()> {
    if file.path.is_symlink() { check_linked_json(file, "uniforms", "sidecar") } else { Ok(()) }
}

fn check_linked_json(file: &File, key: &str, kind: &str) -> io::Result<()> {
    if disk::has_ending(&real(&file.path), "json") && file.text.contains(&format!("\"{key}\"")) {
        return Ok(());
    }
    Err(io::Error::other(format!("a link leads from it to a file that is not a {kind} with \"{key}\"")))
}

/// Any bytes make a glTF buffer, so one that is not named as a buffer must lie beside its model.
pub fn check_buffer(model: &Path, buffer: &Path) -> io::Result<()> {
    let target = real(buffer);
    let is_beside = target.parent() == real(model).parent() && !disk::stem(&target).starts_with('.');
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
    LICENCE_NAMES.contains(&&*disk::stem(path).to_lowercase())
        && (path.extension().is_none() || has_any_ending(path, &LICENCE_ENDINGS))
}

/// Any text may be a licence, so one that is a link is never copied.
pub fn check_licence(path: &Path) -> io::Result<()> {
    if path.is_symlink() { Err(io::Error::other("it is a symbolic link")) } else { Ok(()) }
}

/// Where `path` really is, if that is not in or below the folder of `effect`.
pub fn outside(effect: &Path, path: &Path) -> Option<PathBuf> {
    let folder = disk::in_real_folder(effect).with_file_name("");
    path.canonicalize().ok().filter(|target| !target.starts_with(folder))
}
