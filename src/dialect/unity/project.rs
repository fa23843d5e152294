//! This module looks around the Unity project that a file lies in, for other shaders, settings and assets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::dialect::lex;
use crate::dialect::options::Options;
use crate::files::disk;

/// A search gives up after this many files and folders.
const MOST_ENTRIES: usize = 200_000;
/// Outside a project, a file's folder may be the user's home.
const DEPTH_WITHOUT_PROJECT: usize = 3;

fn assets_folder(file: &Path) -> Option<PathBuf> {
    disk::in_real_folder(file).ancestors().find(|folder| folder.ends_with("Assets")).map(Path::to_owned)
}

/// Returns the files with this ending that `file` may refer to: first those beside it, and then all of its project.
pub fn files_around(file: &Path, ending: &str) -> impl Iterator<Item = PathBuf> {
    let own = disk::in_real_folder(file).with_file_name("");
    let all = match assets_folder(file) {
        Some(assets) => disk::walk(&assets, usize::MAX),
        None => disk::walk(&own, DEPTH_WITHOUT_PROJECT),
    };
    let beside = disk::walk(&own, 1);
    let others = all.filter(move |path| path.parent() != Some(&own));
    beside.chain(others).take(MOST_ENTRIES).filter(move |path| disk::has_ending(path, ending))
}

/// Finds shaders by the names that they give themselves, and reads no file twice.
pub struct ShaderIndex {
    unread: Box<dyn Iterator<Item = PathBuf>>,
    known: HashMap<String, PathBuf>,
}

impl ShaderIndex {
    pub fn around(file: &Path) -> Self {
        let file = file.to_owned();
        let unread = std::iter::once(()).flat_map(move |()| files_around(&file, "shader").collect::<Vec<_>>());
        Self { unread: Box::new(unread), known: HashMap::new() }
    }

    pub fn find(&mut self, name: &str) -> Option<PathBuf> {
        while !self.known.contains_key(name) {
            let path = self.unread.next()?;
            let Ok(file) = disk::read(&path) else { continue };
            if let Some(own) = lex::words(&file.text).nth(1) {
                self.known.entry(own.trim_matches('"').to_owned()).or_insert(path);
            }
        }
        self.known.get(name).cloned()
    }
}

/// Tells whether the project's player settings ask for the linear colour space.
pub fn is_linear(file: &Path, options: &Options) -> bool {
    let settings = assets_folder(file).map(|assets| assets.with_file_name("ProjectSettings/ProjectSettings.asset"));
    let settings = settings.and_then(|path| options.read(&path, |_| Ok(())).ok());
    settings.is_some_and(|settings| settings.text.contains("m_ActiveColorSpace: 1"))
}
